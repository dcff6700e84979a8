#include "clang-ext/translate/MicRegion.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/translate/MicLoops.h"

#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend::translate {

using namespace openacc;
using image::acc::Tag;

namespace {

class RegionWriter {
public:
  RegionWriter(Translation &file, const Construct &compute, const ir::Region &region,
               const ir::RegionFacts &facts, const std::set<const clang::ValueDecl *> &everNamed)
      : file(file), compute(compute), region(region), facts(facts), everNamed(everNamed),
        captures(file.captures.at(&compute).captures), listed(itemsOf(file, compute)) {}

  std::vector<const clang::ValueDecl *> run() {
    for (auto [capture, known] : llvm::zip(captures, facts.parameters))
      add(capture, known);
    for (const MicItem &item : listed)
      if (!llvm::is_contained(named, item.variable))
        addData(item);
    declareScratch();
    const clang::Stmt &body = *bodyOf(compute);
    size_t first = file.editor.at(compute.getBeginLoc());
    std::string indent = "\n" + file.editor.indentAt(body.getBeginLoc());
    // The loops say what the host must work out for them, and their edits go inside these.
    file.editor.wrap(first, file.editor.lastOf(compute), "",
                     concat(" }", after, shadows.empty() ? "" : " }", " }"));
    threadLoops(file, compute, facts,
                [&](const ir::LoopFacts &loop) { return conditionFor(loop); });
    file.editor.replace(first, file.editor.at(body.getBeginLoc()) - 1,
                        concat("{", waitsOf(file, compute), before,
                               shadows.empty() ? "" : indent + "{", shadows,
                               "\n#pragma offload target(mic:0)", controlClauses(),
                               values.empty() ? "" : " in(" + llvm::join(values, ", ") + ")",
                               clauses, indent, "{", scratch, indent));
    return named;
  }

private:
  std::string controlClauses() const {
    std::string text;
    if (const auto *condition = firstOf<clang::OpenACCIfClause>(compute.clauses()))
      text += " if(" + file.spell(condition->getConditionExpr()) + ")";
    if (const auto *self = firstOf<clang::OpenACCSelfClause>(compute.clauses()))
      throw Fault{self->getBeginLoc(), "'self' cannot be translated; use 'if'"};
    // What follows the directive would overtake it.
    if (const auto *async = firstOf<clang::OpenACCAsyncClause>(compute.clauses());
        async != nullptr && after.empty())
      text += concat(" signal(aclang_mic_signal(",
                     async->hasIntExpr() ? file.spell(async->getIntExpr()) : "0", "))");
    return text;
  }

  /// Nothing if the host cannot work it out.
  std::optional<std::string> spell(const ir::Expr &expr) const {
    using enum ir::Op;
    static const std::map<ir::Op, const char *> operators = {
        {Add, "+"}, {Sub, "-"}, {Mul, "*"}, {Div, "/"},  {Rem, "%"}, {Eq, "=="},
        {Ne, "!="}, {Lt, "<"},  {Le, "<="}, {And, "&&"}, {Or, "||"}, {Shr, ">>"}};
    if (expr->is(Int))
      return concat(expr->integer, "L");
    if (expr->is(Variable)) {
      size_t number = llvm::find(region.parameters, expr->variable) - region.parameters.begin();
      if (number >= captures.size() || captures[number].kind == Tag::Mapped)
        return std::nullopt;
      return concat("(long)(",
                    captures[number].array != nullptr
                        ? file.spell(captures[number].array->getSizeExpr())
                        : captures[number].name,
                    ")");
    }
    std::vector<std::string> in;
    for (const ir::Expr &operand : expr->operands)
      if (std::optional<std::string> text = spell(operand))
        in.push_back(*text);
    if (in.size() != expr->operands.size() || in.empty())
      return std::nullopt;
    if (operators.contains(expr->op))
      return concat("(", in[0], " ", operators.at(expr->op), " ", in[1], ")");
    if (expr->is(Min) || expr->is(Max))
      return concat(expr->is(Min) ? "aclang_mic_min(" : "aclang_mic_max(", in[0], ", ", in[1], ")");
    if (expr->is(Select))
      return concat("(", in[0], " ? ", in[1], " : ", in[2], ")");
    if (expr->is(Neg) || expr->is(Not))
      return concat(expr->is(Neg) ? "(-" : "(!", in[0], ")");
    return expr->is(Cast) && (expr->type.bits() == 64 || expr->type == ir::Type::int32())
               ? std::optional(in[0])
               : std::nullopt;
  }

  /// In bytes from the pointer.
  std::optional<std::pair<std::string, std::string>>
  extentOf(const Capture &capture, const ir::ParameterFacts &known) const {
    if (capture.kind == Tag::Mapped)
      return {{"0", "sizeof " + capture.name}};
    std::optional<std::string> begin =
        known.extent.begin ? spell(known.extent.begin) : std::nullopt;
    std::optional<std::string> end = known.extent.begin ? spell(known.extent.end) : std::nullopt;
    return begin && end ? std::optional(std::pair(*begin, *end)) : std::nullopt;
  }

  std::optional<std::string> conditionFor(const ir::LoopFacts &loop) {
    std::vector<std::string> tests;
    if (std::optional<std::string> text = loop.condition ? spell(loop.condition) : "")
      tests.assign(text->empty() ? 0 : 1, *text);
    else
      return std::nullopt;
    auto isData = [&](size_t i) { return facts.parameters[i].reads || facts.parameters[i].writes; };
    auto address = [&](size_t i) {
      return (captures[i].kind == Tag::Mapped ? "&" : "") + captures[i].name;
    };
    for (size_t a = 0; loop.needsPointersApart && a < captures.size(); ++a)
      for (size_t b = 0; b < a; ++b) {
        if (!isData(a) || !isData(b) ||
            !(facts.parameters[a].writes || facts.parameters[b].writes) ||
            (captures[a].kind == Tag::Mapped && captures[b].kind == Tag::Mapped))
          continue;
        auto first = extentOf(captures[a], facts.parameters[a]);
        auto second = extentOf(captures[b], facts.parameters[b]);
        if (!first || !second)
          return std::nullopt;
        tests.push_back(concat("aclang_mic_apart(", address(a), ", ", first->first, ", ",
                               first->second, ", ", address(b), ", ", second->first, ", ",
                               second->second, ")"));
      }
    if (tests.empty())
      return "";
    std::string test = llvm::join(tests, " &&\n    ");
    auto [known, isNew] =
        conditions.try_emplace(test, concat("aclang_is_parallel", conditions.size()));
    if (isNew) {
      before += concat("\nconst int ", known->second, " = ", test, ";");
      values.push_back(known->second);
    }
    return known->second;
  }

  static bool isStatic(const clang::ValueDecl *variable) {
    return llvm::isa<clang::VarDecl>(variable) &&
           llvm::cast<clang::VarDecl>(variable)->hasGlobalStorage();
  }

  /// A global would be transferred, where a copy is only passed.
  void addValue(const Capture &capture) {
    if (capture.kind == Tag::CurrentValue)
      before += concat("\naclang_mic_refuse(&", capture.name, ", \"", capture.name, "\");");
    if (isStatic(capture.variable)) {
      before += concat("\nconst __typeof__(", capture.name, ") aclang_", capture.name, " = ",
                       capture.name, ";");
      shadows +=
          concat(" __typeof__(", capture.name, ") ", capture.name, " = aclang_", capture.name, ";");
    }
    values.push_back(capture.name);
  }

  void add(const Capture &capture, const ir::ParameterFacts &known) {
    if (capture.array != nullptr)
      return;
    if (capture.variable == nullptr || nameOf(capture.expr) == nullptr)
      throw Fault{capture.expr->getExprLoc(),
                  "members and private sections cannot be translated; use a local variable"};
    if (const clang::CXXRecordDecl *record = capture.expr->getType()->getAsCXXRecordDecl();
        record != nullptr && (record->isLambda() || !record->isTriviallyCopyable()))
      throw Fault{capture.expr->getExprLoc(),
                  "Xeon Phi's directives move only plain data, and no lambdas or other objects"};
    auto own = std::ranges::find(listed, capture.variable, &MicItem::variable);
    if (capture.kind == Tag::Value || capture.kind == Tag::Copied ||
        (capture.kind == Tag::CurrentValue && !everNamed.contains(capture.variable))) {
      if (capture.kind == Tag::Copied && isStatic(capture.variable))
        throw Fault{capture.expr->getExprLoc(),
                    "a private copy of a global array cannot be translated; use a local one"};
      std::erase_if(listed, [&](const MicItem &each) { return each.variable == capture.variable; });
      return addValue(capture);
    }
    MicItem item = own != listed.end() ? *own : wholeItem(*capture.variable);
    if (own == listed.end()) {
      item.isIn = item.isOut = true;
      item.mustBePresent = capture.kind == Tag::DevicePointer ||
                           (capture.flags & (image::acc::Listed | image::acc::MustBePresent)) != 0;
      if (item.isPointer() && capture.kind == Tag::Mapped)
        throw Fault{capture.expr->getExprLoc(),
                    "a pointer that the region changes cannot be translated; step an index"};
      if (item.isPointer() && !item.mustBePresent)
        inferSection(item, capture, known);
    }
    // Data that the region only reads need not come back, nor need what it overwrites be sent.
    item.isOut &= known.writes || mayHaveOtherWriter(capture);
    item.isIn &= !(own == listed.end() && item.isPointer() && known.extent.isFilled &&
                   capture.expr->getType()->getPointeeType()->isScalarType());
    addData(item);
  }

  /// Two names for one array each move what their own clause says.
  bool mayHaveOtherWriter(const Capture &capture) const {
    return llvm::any_of(llvm::zip(captures, facts.parameters),
                        [&](const auto &each) {
                          const auto &[other, known] = each;
                          return &other != &capture && known.writes && other.kind == Tag::Pointer &&
                                 (other.flags & image::acc::Listed) == 0 && !known.extent.begin;
                        }) ||
           facts.parameters.size() > captures.size();
  }

  void inferSection(MicItem &item, const Capture &capture, const ir::ParameterFacts &known) {
    auto extent = extentOf(capture, known);
    if (!extent) {
      if (known.reads || known.writes)
        before += concat("\naclang_mic_require(", item.name, ", \"", item.name, "\");");
      item.mustBePresent = true;
      return;
    }
    std::string stem = "aclang_" + item.name;
    before +=
        concat("\nconst long ", stem, "_first = aclang_mic_max(", extent->first,
               ", 0) / (long)sizeof *", item.name, ";", "\nconst long ", stem,
               "_rows = aclang_mic_max((", extent->second, " + (long)sizeof *", item.name,
               " - 1) / (long)sizeof *", item.name, " - ", stem, "_first, 0);", "\nif (",
               extent->first, " < 0) aclang_mic_require(", item.name, ", \"", item.name, "\");");
    item.first = stem + "_first";
    item.length = stem + "_rows";
  }

  void addData(const MicItem &item) {
    named.push_back(item.variable);
    if (item.mustBePresent) {
      clauses += item.reuse();
      return;
    }
    if (item.length.empty() && !everNamed.contains(item.variable) && !isStatic(item.variable)) {
      clauses += concat(item.isOut ? " inout(" : " in(", item.name, ")");
      return;
    }
    std::string moves = concat("aclang_", item.name, "_moves");
    before += concat("\nconst int ", moves, " = aclang_mic_lacks(", item.address(), ");");
    if (!item.length.empty()) {
      clauses += item.clause(
          item.isIn, item.isOut,
          item.isAlways ? item.length : concat(moves, " ? ", item.length, " : 0"), moves, moves);
      return;
    }
    before += transfer(moves, item.clause(item.isIn, false, "", "1", "0"));
    clauses += item.reuse();
    after += transfer(moves, item.clause(false, item.isOut, "", "0", "1"));
  }

  /// What the region has only private copies of must not look like something to transfer.
  void declareScratch() {
    const clang::SourceManager &sources = file.context.getSourceManager();
    std::set<const clang::ValueDecl *> seen;
    ast::walk(&compute, [&](const clang::Stmt &part) {
      const auto *name = llvm::dyn_cast<clang::DeclRefExpr>(&part);
      const clang::ValueDecl *variable = name != nullptr ? nameOf(name) : nullptr;
      if (llvm::isa_and_nonnull<clang::VarDecl>(variable) && seen.insert(variable).second &&
          sources.isBeforeInTranslationUnit(variable->getLocation(), compute.getBeginLoc()) &&
          !variable->getType().isConstant(file.context) &&
          name->isNonOdrUse() == clang::NOUR_None &&
          llvm::none_of(captures, [&](const Capture &each) { return each.variable == variable; }))
        scratch += concat(
            " ", file.spell(variable->getType().getNonReferenceType(), variable->getNameAsString()),
            ";");
    });
  }

  Translation &file;
  const Construct &compute;
  const ir::Region &region;
  const ir::RegionFacts &facts;
  const std::set<const clang::ValueDecl *> &everNamed;
  const std::vector<Capture> &captures;
  std::vector<MicItem> listed;
  std::vector<const clang::ValueDecl *> named;
  std::map<std::string, std::string> conditions;
  std::vector<std::string> values;
  std::string before, shadows, clauses, scratch, after;
};

} // namespace

std::vector<const clang::ValueDecl *>
offloadRegion(Translation &file, const Construct &compute, const ir::Region &region,
              const ir::RegionFacts &facts, const std::set<const clang::ValueDecl *> &everNamed) {
  return RegionWriter(file, compute, region, facts, everNamed).run();
}

} // namespace aclang::frontend::translate
