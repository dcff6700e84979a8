#include "clang-ext/openacc/Records.h"

#include "clang-ext/Messages.h"
#include "clang-ext/openacc/DataItems.h"

#include <clang/AST/DeclCXX.h>
#include <clang/AST/ExprCXX.h>
#include <clang/Basic/SourceManager.h>

namespace aclang::frontend::openacc {

using namespace image::acc;
using clang::Expr;
using llvm::dyn_cast;
using llvm::isa;

namespace {

/// Leaves out the casts that Pragmas.cpp has added, whose tokens all have one location.
struct AsWritten final : clang::PrinterHelper {
  explicit AsWritten(const clang::PrintingPolicy &policy) : policy(policy) {}

  bool handledStmt(clang::Stmt *stmt, llvm::raw_ostream &out) override {
    const auto *cast = dyn_cast<clang::ExplicitCastExpr>(stmt);
    if (cast == nullptr || cast->getBeginLoc() != cast->getEndLoc())
      return false;
    const Expr *operand = cast->getSubExprAsWritten();
    if (isa<clang::CStyleCastExpr>(cast))
      operand = operand->IgnoreParens();
    operand->printPretty(out, this, policy);
    return true;
  }

  const clang::PrintingPolicy &policy;
};

class SectionReader {
public:
  explicit SectionReader(const AstBuilder &build) : build(build), context(build.context) {}

  Section read(const Expr *item) {
    llvm::raw_string_ostream name(section.name);
    clang::PrintingPolicy policy = context.getPrintingPolicy();
    policy.SuppressImplicitBase = true;
    AsWritten asWritten(policy);
    item->printPretty(name, &asWritten, policy);
    item = item->IgnoreParenImpCasts();
    const clang::ArrayType *parameter = arrayTypeOfParameter(item);
    clang::QualType type = descend(item);
    if (parameter != nullptr || isa<clang::CXXThisExpr>(item)) {
      start(item);
      type = addDimension(type, nullptr,
                          parameter != nullptr ? build.lengthOf(*parameter) : build.word(1));
    }
    if (section.dimensions.empty())
      locate(item);
    section.bytes = build.sizeOf(type);
    section.holder = section.holder != nullptr ? section.holder : build.null();
    return section;
  }

private:
  /// Returns the type of what the expression selects.
  clang::QualType descend(const Expr *expr) {
    expr = expr->IgnoreParenImpCasts();
    if (!hasSection(expr))
      return expr->getType();
    const auto *range = dyn_cast<clang::ArraySectionExpr>(expr);
    const auto *element = dyn_cast<clang::ArraySubscriptExpr>(expr);
    const Expr *base =
        (range != nullptr ? range->getBase() : element->getBase())->IgnoreParenImpCasts();
    clang::QualType whole = descend(base);
    if (section.dimensions.empty())
      start(base);
    if (range == nullptr || range->getColonLocFirst().isInvalid())
      return addDimension(whole, range != nullptr ? range->getLowerBound() : element->getIdx(),
                          build.word(1));
    const Expr *first = range->getLowerBound();
    if (range->getLength() != nullptr)
      return addDimension(whole, first, build.word(range->getLength()));
    const clang::ArrayType *array = context.getAsArrayType(whole);
    array = array != nullptr ? array : arrayTypeOfParameter(base);
    if (array == nullptr || isa<clang::IncompleteArrayType>(array)) {
      refuse(context, expr->getExprLoc(), "the length of this section is not known; give it");
      return addDimension(whole, first, build.word(1));
    }
    Expr *all = build.lengthOf(*array);
    return addDimension(
        whole, first, first != nullptr ? build.binary(clang::BO_Sub, all, build.word(first)) : all);
  }

  clang::QualType addDimension(clang::QualType whole, const Expr *first, Expr *length) {
    if (!section.dimensions.empty())
      section.dimensions.back().holdsPointers = whole->isPointerType();
    clang::QualType element = whole->isPointerType()
                                  ? whole->getPointeeType()
                                  : context.getAsArrayType(whole)->getElementType();
    section.dimensions.push_back({first != nullptr ? build.word(first) : build.word(uint64_t{0}),
                                  length, build.sizeOf(element)});
    return element;
  }

  void start(const Expr *base) {
    if (!base->getType()->isPointerType())
      return locate(base);
    follow(base);
    section.origin = section.object;
  }

  void locate(const Expr *place) {
    if (!place->isGLValue() || place->refersToBitField()) {
      refuse(context, place->getExprLoc(), "a data clause needs something that has an address");
      section.object = section.origin = build.null();
      return;
    }
    section.origin = build.addressOf(place);
    findObject(place);
  }

  void findObject(const Expr *place) {
    const Expr *whole = wholeOf(place);
    if (whole != nullptr && whole->getType()->isPointerType())
      follow(whole);
    else if (whole != nullptr)
      findObject(whole);
    else
      section.object = build.addressOf(place);
  }

  void follow(const Expr *pointer) {
    // It is evaluated more than once.
    if (pointer->HasSideEffects(context, false))
      refuse(context, pointer->getExprLoc(), "an item of a data clause cannot have side effects");
    section.object = build.address(pointer);
    if (mayBeAttached(pointer))
      section.holder = build.addressOf(pointer);
  }

  const AstBuilder &build;
  clang::ASTContext &context;
  Section section;
};

template <class... Kinds> uint64_t modifiersOf(const clang::OpenACCClause &clause) {
  using enum clang::OpenACCModifierKind;
  clang::OpenACCModifierKind list = Invalid;
  ((list = isa<Kinds>(clause) ? llvm::cast<Kinds>(clause).getModifierList() : list), ...);
  auto flag = [&](clang::OpenACCModifierKind modifier, uint64_t bits) {
    return (list & modifier) != Invalid ? bits : 0;
  };
  uint64_t in = isa<clang::OpenACCCopyOutClause>(clause) ? 0 : Flag::AlwaysIn;
  uint64_t out = isa<clang::OpenACCCopyInClause>(clause) ? 0 : Flag::AlwaysOut;
  return flag(Zero, Flag::Zero) | flag(AlwaysIn, in) | flag(AlwaysOut, out) |
         flag(Always, in | out);
}

} // namespace

std::optional<Tag> dataTagOf(const clang::OpenACCClause &clause) {
  using enum clang::OpenACCClauseKind;
  static const std::map<clang::OpenACCClauseKind, Tag> tags = {
      {Present, Tag::Present}, {NoCreate, Tag::NoCreate}, {Delete, Tag::Delete},
      {Self, Tag::UpdateSelf}, {Host, Tag::UpdateSelf},   {Device, Tag::UpdateDevice},
      {Attach, Tag::Attach},   {Detach, Tag::Detach},     {DeviceResident, Tag::Create}};
  if (isa<clang::OpenACCCopyClause>(clause))
    return Tag::Copy;
  if (isa<clang::OpenACCCopyInClause>(clause))
    return Tag::CopyIn;
  if (isa<clang::OpenACCCopyOutClause>(clause))
    return Tag::CopyOut;
  if (isa<clang::OpenACCCreateClause>(clause))
    return Tag::Create;
  auto found = tags.find(clause.getClauseKind());
  return found != tags.end() ? std::optional(found->second) : std::nullopt;
}

uint64_t flagsOf(const clang::OpenACCClause &clause, const Expr &item, bool isWhole) {
  bool isBare = isWhole && item.IgnoreParenImpCasts()->getType()->isPointerType() &&
                !isa<clang::OpenACCAttachClause, clang::OpenACCDetachClause>(clause);
  return modifiersOf<clang::OpenACCCopyClause, clang::OpenACCCopyInClause,
                     clang::OpenACCCopyOutClause, clang::OpenACCCreateClause>(clause) |
         (isBare ? uint64_t{BarePointer} : 0);
}

void refuse(const clang::ASTContext &context, clang::SourceLocation where,
            const std::string &message) {
  frontend::refuse(context.getDiagnostics(), where, message);
}

Section sectionOf(const AstBuilder &build, const Expr *item) {
  return SectionReader(build).read(item);
}

void Records::add(Tag tag, std::initializer_list<Expr *> more) {
  words.push_back(build.word(static_cast<uint64_t>(tag)));
  words.insert(words.end(), more);
}

void Records::add(Tag tag, uint64_t flags, const Section &section) {
  words.insert(words.end(), {build.word(static_cast<uint64_t>(tag) | flags),
                             build.text(section.name), section.holder, section.object,
                             section.origin, section.bytes, build.word(section.dimensions.size())});
  for (const auto &[first, length, stride, holdsPointers] : section.dimensions)
    words.insert(words.end(),
                 {first, length, stride, build.word(uint64_t{holdsPointers ? 1U : 0U})});
}

void Records::addItem(const clang::OpenACCClause &clause, const Expr *item) {
  std::optional<Tag> tag = dataTagOf(clause);
  if (!tag)
    return;
  Section section = sectionOf(build, item);
  add(*tag, flagsOf(clause, *item, section.dimensions.empty()), section);
}

void Records::addWaits(const Expr *device, llvm::ArrayRef<Expr *> queues) {
  if (device != nullptr)
    add(Tag::WaitDevice, {build.word(device)});
  if (queues.empty())
    add(Tag::WaitAll);
  for (const Expr *queue : queues)
    add(Tag::Wait, {build.word(queue)});
}

void Records::add(const clang::OpenACCClause &clause) {
  constexpr auto defaultQueue = static_cast<uint64_t>(-1);
  for (const Expr *item : itemsOf(clause))
    addItem(clause, item);
  if (const auto *async = dyn_cast<clang::OpenACCAsyncClause>(&clause))
    add(Tag::Async,
        {async->hasIntExpr() ? build.word(async->getIntExpr()) : build.word(defaultQueue)});
  else if (const auto *wait = dyn_cast<clang::OpenACCWaitClause>(&clause))
    addWaits(wait->getDevNumExpr(), wait->getQueueIdExprs());
  else if (const auto *number = dyn_cast<clang::OpenACCDeviceNumClause>(&clause))
    add(Tag::DeviceNumber, {build.word(number->getIntExpr())});
  else if (const auto *queue = dyn_cast<clang::OpenACCDefaultAsyncClause>(&clause))
    add(Tag::DefaultAsync, {build.word(queue->getIntExpr())});
  else if (isa<clang::OpenACCFinalizeClause, clang::OpenACCIfPresentClause>(clause))
    add(isa<clang::OpenACCFinalizeClause>(clause) ? Tag::Finalize : Tag::IfPresent);
  else if (const auto *types = dyn_cast<clang::OpenACCDeviceTypeClause>(&clause))
    for (const clang::IdentifierLoc &type : types->getArchitectures())
      add(Tag::DeviceType, {build.text(type.getIdentifierInfo() != nullptr
                                           ? type.getIdentifierInfo()->getName().lower()
                                           : "default")});
}

void Records::add(const Capture &capture) {
  Section section{capture.name, build.null()};
  clang::QualType type =
      capture.expr != nullptr ? capture.expr->getType() : build.context.LongLongTy;
  if (capture.kind == Tag::Value) {
    section.object = build.addressOfCopy(capture.array != nullptr ? build.lengthOf(*capture.array)
                                                                  : capture.expr);
    section.bytes = build.sizeOf(type);
  } else if (capture.kind == Tag::Pointer || capture.kind == Tag::DevicePointer) {
    section.object = build.address(capture.expr);
    section.bytes = build.word(uint64_t{0});
    if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(capture.variable);
        variable != nullptr && isa<clang::DeclRefExpr>(capture.expr) && capture.expr->isLValue() &&
        (variable->hasGlobalStorage() || variable->getType()->isReferenceType()) &&
        !capture.expr->getType().isConstQualified())
      section.holder = build.addressOf(capture.expr);
  } else if (isa<clang::CXXThisExpr>(capture.expr)) {
    section.object = build.address(capture.expr);
    section.bytes = build.sizeOf(type->getPointeeType());
  } else if (isa<clang::DeclRefExpr>(capture.expr)) {
    section.object = build.addressOf(capture.expr);
    section.bytes = build.sizeOf(type);
  } else {
    return add(capture.kind, capture.flags, sectionOf(build, capture.expr));
  }
  section.origin = section.object;
  add(capture.kind, capture.flags, section);
  if (const clang::CXXRecordDecl *closure = type->getAsCXXRecordDecl())
    addCaptured(*closure, 0);
}

void Records::addCaptured(const clang::CXXRecordDecl &closure, uint64_t start) {
  if (!closure.isLambda())
    return;
  for (auto [capture, field] : llvm::zip(closure.captures(), closure.fields())) {
    clang::QualType type = field->getType();
    uint64_t offset = start + build.context.getFieldOffset(field) / 8;
    bool refers = type->isReferenceType() || (capture.capturesThis() && type->isPointerType());
    if (const clang::CXXRecordDecl *inner = type->getAsCXXRecordDecl())
      addCaptured(*inner, offset);
    else if (refers && type->getPointeeType()->isVariablyModifiedType())
      add(Tag::Capture, {build.word(offset), build.word(uint64_t{0})});
    else if (refers || (type->isPointerType() && !type->isFunctionPointerType()))
      add(Tag::Capture, {build.word(offset),
                         refers ? build.sizeOf(type->getPointeeType()) : build.word(uint64_t{0})});
  }
}

Expr *Records::call(Directive directive) const {
  clang::ASTContext &context = build.context;
  clang::PresumedLoc place = context.getSourceManager().getPresumedLoc(build.where);
  llvm::SmallString<128> file(place.getFilename());
  context.getLangOpts().remapPathPrefix(file);
  std::vector<Expr *> arguments = {build.word(version),
                                   build.word(static_cast<uint64_t>(directive)), build.text(file),
                                   build.word(place.getLine())};
  llvm::append_range(arguments, words);
  arguments.push_back(build.word(static_cast<uint64_t>(Tag::End)));
  clang::QualType word = context.LongLongTy;
  return build.call(
      build.function(beginSymbol, context.VoidPtrTy, {word, word, context.VoidPtrTy, word}, true),
      arguments);
}

} // namespace aclang::frontend::openacc
