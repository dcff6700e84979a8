#include "clang-ext/translate/MicData.h"

#include "clang-ext/openacc/Records.h"

namespace aclang::frontend::translate {

using image::acc::Tag;
using llvm::isa;

std::string MicItem::address() const {
  return length.empty() ? "&" + name : first == "0" ? name : concat(name, " + (", first, ")");
}

std::string MicItem::bytes() const {
  return length.empty() ? "sizeof " + name : concat("(", length, ") * sizeof *", name);
}

std::string MicItem::clause(bool in, bool out, const std::string &rows,
                            const std::string &allocates, const std::string &frees) const {
  bool isSlice = !length.empty() && (first != "0" || !isPointer());
  return concat(" ", in ? "in" : "", out ? "out" : "", in || out ? "" : "nocopy", "(", name,
                isSlice ? concat("[(", first, "):(", rows, ")]") : "", " :",
                isSlice || length.empty() ? "" : " length(" + rows + ")", " alloc_if(", allocates,
                ") free_if(", frees, ")", isPointer() && allocates != "0" ? " align(64))" : ")");
}

std::string MicItem::reuse() const {
  // Another section of the same array may be present too.
  if (!length.empty() && first != "0")
    return concat(isPointer() ? " in(" : " nocopy(", name, "[(", first,
                  "):0] : alloc_if(0) free_if(0))");
  return concat(isPointer() ? " in(" : " nocopy(", name,
                isPointer()      ? " : length(0)"
                : length.empty() ? " :"
                                 : "[0:0] :",
                " alloc_if(0) free_if(0))");
}

MicItem wholeItem(const clang::ValueDecl &variable) {
  std::string name = variable.getNameAsString();
  clang::QualType type = variable.getType().getNonReferenceType();
  if (type->isArrayType())
    return {&variable, name, "0",
            type->isIncompleteType() ? "0" : concat("sizeof ", name, " / sizeof *", name)};
  return type->isPointerType() ? MicItem{&variable, name, "0", "0"} : MicItem{&variable, name};
}

namespace {

MicItem itemFor(const Translation &file, const clang::Expr *expr, Tag tag) {
  SectionText section = sectionOf(file, expr);
  if (openacc::nameOf(section.base) == nullptr || tag == Tag::Attach || tag == Tag::Detach ||
      tag == Tag::NoCreate)
    throw Fault{
        expr->getExprLoc(),
        "Xeon Phi's directives move whole variables and sections of them, and have no members, "
        "attachments or 'no_create'"};
  MicItem item = wholeItem(*openacc::nameOf(section.base));
  if (section.dimensions.empty() && item.isPointer() && tag != Tag::Present)
    throw Fault{expr->getExprLoc(),
                concat("the size of '", item.name, "' cannot be found; give it a section")};
  if (!section.dimensions.empty()) {
    item.first = section.dimensions.front().first;
    item.length = section.dimensions.front().length;
  }
  for (const SectionText::Dimension &dimension : section.dimensions)
    if (dimension.holdsPointers ||
        (&dimension != section.dimensions.data() && !dimension.isWhole && tag != Tag::Present))
      throw Fault{expr->getExprLoc(),
                  "Xeon Phi's directives move only contiguous data; take whole rows of one array"};
  return item;
}

} // namespace

std::vector<MicItem> itemsOf(const Translation &file, const openacc::Construct &construct) {
  std::vector<MicItem> items;
  for (const clang::OpenACCClause *clause : construct.clauses())
    if (std::optional<Tag> tag = openacc::dataTagOf(*clause))
      for (const clang::Expr *expr : openacc::itemsOf(*clause)) {
        uint64_t flags = openacc::flagsOf(*clause, *expr, false);
        if ((flags & image::acc::Zero) != 0)
          throw Fault{clause->getBeginLoc(), "'zero' cannot be translated"};
        MicItem item = itemFor(file, expr, *tag);
        auto known = std::ranges::find(items, item.variable, &MicItem::variable);
        if (known != items.end() && (known->first != item.first || known->length != item.length) &&
            !isa<clang::OpenACCUpdateConstruct>(construct))
          throw Fault{expr->getExprLoc(), concat("two sections of '", item.name,
                                                 "' in one directive cannot be translated")};
        MicItem &own = known != items.end() && !isa<clang::OpenACCUpdateConstruct>(construct)
                           ? *known
                           : items.emplace_back(item);
        own.isIn |= tag == Tag::Copy || tag == Tag::CopyIn || tag == Tag::UpdateDevice;
        own.isOut |= tag == Tag::Copy || tag == Tag::CopyOut || tag == Tag::UpdateSelf;
        own.mustBePresent |= tag == Tag::Present;
        own.isAlways |= flags != 0;
      }
  return items;
}

std::string transfer(const std::string &condition, const std::string &clauses) {
  return concat("\n#pragma offload_transfer target(mic:0)",
                condition.empty() ? "" : " if(" + condition + ")", clauses, "\n");
}

Around moveData(const Translation &file, const openacc::Construct &construct) {
  Around code;
  bool isStructured = isa<clang::OpenACCDataConstruct>(construct);
  for (MicItem item : itemsOf(file, construct)) {
    if (isa<clang::OpenACCUpdateConstruct>(construct)) {
      bool mayBeAbsent = openacc::hasAny<clang::OpenACCIfPresentClause>(construct.clauses());
      code.before += transfer(mayBeAbsent ? "!aclang_mic_lacks(" + item.address() + ")" : "",
                              item.clause(item.isIn, item.isOut, item.length, "0", "0"));
      continue;
    }
    if (item.mustBePresent)
      continue;
    if (isStructured && !item.length.empty()) {
      // The body may change the pointer and the bounds.
      std::string stem = "aclang_" + item.name;
      code.before +=
          concat("\nconst long ", stem, "_rows = ", item.length,
                 item.first == "0" ? "" : concat(", ", stem, "_first = ", item.first), ";");
      code.before += item.isPointer()
                         ? concat(" __typeof__(", item.name, ") ", stem, " = ", item.name, ";")
                         : "";
      item.length = stem + "_rows";
      item.first = item.first == "0" ? "0" : stem + "_first";
      item.name = item.isPointer() ? stem : item.name;
    }
    bool isExit = isa<clang::OpenACCExitDataConstruct>(construct);
    if (!isExit)
      code.before +=
          transfer(concat("aclang_mic_enter(", item.address(), ", ", item.bytes(), ")"),
                   item.clause(item.isIn && !item.isAlways, false, item.length, "1", "0"));
    if (!isExit && item.isAlways && item.isIn)
      code.before += transfer("", item.clause(true, false, item.length, "0", "0"));
    if (!isExit && !isStructured)
      continue;
    std::string &end = isExit ? code.before : code.after;
    if (item.isAlways && item.isOut)
      end += transfer("", item.clause(false, true, item.length, "0", "0"));
    end += transfer(concat("aclang_mic_leave(", item.address(), ", ",
                           openacc::hasAny<clang::OpenACCFinalizeClause>(construct.clauses()), ")"),
                    item.clause(false, item.isOut && !item.isAlways, item.length, "0", "1"));
  }
  return code;
}

std::string waitsOf(const Translation &file, const openacc::Construct &construct) {
  std::string text;
  auto add = [&](llvm::ArrayRef<clang::Expr *> queues) {
    text += queues.empty() ? " aclang_mic_wait_all();" : "";
    for (const clang::Expr *queue : queues)
      text += concat(" aclang_mic_wait(", file.spell(queue), ");");
  };
  if (const auto *wait = llvm::dyn_cast<clang::OpenACCWaitConstruct>(&construct))
    add(wait->getQueueIdExprs());
  for (const auto *clause : openacc::allOf<clang::OpenACCWaitClause>(construct.clauses()))
    add(clause->getQueueIdExprs());
  return text;
}

} // namespace aclang::frontend::translate
