#include "clang-ext/translate/MicLoops.h"

#include "clang-ext/ast/Walk.h"
#include "clang-ext/openacc/Loops.h"

#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend::translate {

using namespace openacc;
using clang::ForStmt;
using clang::Stmt;
using llvm::dyn_cast;
using llvm::isa;

namespace {

const clang::ValueDecl *counterVariable(const ForStmt &loop) {
  if (const clang::Expr *counter = counterOf(&loop))
    return nameOf(counter);
  const auto *start = llvm::dyn_cast_or_null<clang::DeclStmt>(loop.getInit());
  return start != nullptr ? dyn_cast<clang::VarDecl>(*start->decl_begin()) : nullptr;
}

bool hasLoop(const Stmt *code) {
  bool found = false;
  ast::walk(code, [&](const Stmt &part) {
    found |= isa<ForStmt, clang::WhileStmt, clang::DoStmt>(part);
  });
  return found;
}

/// How many accesses step through neighbouring elements with this counter.
size_t unitStrides(const Stmt *code, const clang::ValueDecl *counter) {
  std::function<bool(const clang::Expr *)> steps = [&](const clang::Expr *subscript) {
    const auto *sum = dyn_cast<clang::BinaryOperator>(subscript->IgnoreParenImpCasts());
    return sum != nullptr ? sum->isAdditiveOp() && (steps(sum->getLHS()) || steps(sum->getRHS()))
                          : nameOf(subscript) == counter;
  };
  size_t count = 0;
  ast::walk(code, [&](const Stmt &part) {
    const auto *element = dyn_cast<clang::ArraySubscriptExpr>(&part);
    count += element != nullptr && element->getType()->isScalarType() && steps(element->getIdx())
                 ? 1
                 : 0;
  });
  return count;
}

void addPragma(SourceEditor &editor, const Stmt &stmt, const std::string &text) {
  size_t first = editor.at(stmt.getBeginLoc());
  editor.wrap(first, first,
              concat("\n#pragma omp ", text, "\n", editor.indentAt(stmt.getBeginLoc())), "");
}

class Threader {
public:
  Threader(Translation &file, const Construct &compute, const ir::RegionFacts &facts,
           const ConditionWriter &conditionFor)
      : file(file), editor(file.editor), compute(compute), facts(facts),
        conditionFor(conditionFor) {}

  void search(const Stmt &stmt, bool isInThreads) {
    if (const auto *atomic = dyn_cast<clang::OpenACCAtomicConstruct>(&stmt))
      writeAtomic(file, *atomic);
    if (isa<clang::OpenACCCacheConstruct>(stmt))
      return;
    if (isLoop(&stmt) && modeOf(llvm::cast<Construct>(stmt), computeKindOf(&compute),
                                file.context) == Mode::Independent)
      return shareOut(llvm::cast<Construct>(stmt), isInThreads);
    if (isLoop(&stmt))
      declarePrivates(llvm::cast<Construct>(stmt));
    if (const auto *loop = dyn_cast<ForStmt>(&stmt);
        loop != nullptr && !isInThreads && isCountable(loop, file.context))
      if (const ir::LoopFacts *proof = factsOf(*loop, *loop))
        if (std::optional<std::string> condition = conditionFor(*proof)) {
          addPragma(editor, *loop,
                    concat("parallel for", condition->empty() ? "" : " if(" + *condition + ")",
                           sharingOf(*loop, nullptr, *proof)));
          isInThreads = true;
        }
    ast::forEachChild(const_cast<Stmt &>(stmt), [&](Stmt *&child) { search(*child, isInThreads); });
  }

private:
  /// Null if it is not parallel, or cannot be told from another on its line.
  const ir::LoopFacts *factsOf(const Stmt &start, const ForStmt &loop) const {
    const clang::SourceManager &sources = file.context.getSourceManager();
    clang::PresumedLoc first = sources.getPresumedLoc(start.getBeginLoc());
    auto isAt = [&](const Stmt &other) {
      const auto *rival = dyn_cast<ForStmt>(&other);
      return rival != nullptr && counterVariable(*rival) != nullptr &&
             counterVariable(*rival)->getName() == counterVariable(loop)->getName() &&
             sources.getPresumedLineNumber(rival->getBeginLoc()) ==
                 sources.getPresumedLineNumber(loop.getBeginLoc());
    };
    size_t rivals = 0;
    ast::walk(&compute, [&](const Stmt &part) { rivals += isAt(part) ? 1 : 0; });
    auto found = llvm::find_if(facts.loops, [&](const ir::LoopFacts &each) {
      return each.location && *each.location.file == first.getFilename() &&
             each.location.line >= first.getLine() &&
             each.location.line <= sources.getPresumedLineNumber(loop.getBeginLoc()) &&
             each.counter == counterVariable(loop)->getName();
    });
    return found != facts.loops.end() && rivals == 1 ? &*found : nullptr;
  }

  static std::vector<const clang::ValueDecl *> privatesOf(const Construct &directive) {
    std::vector<const clang::ValueDecl *> variables;
    for (const auto *clause : allOf<clang::OpenACCPrivateClause>(directive.clauses()))
      for (const clang::Expr *item : clause->getVarList())
        if (variables.emplace_back(nameOf(item)) == nullptr)
          throw Fault{item->getExprLoc(),
                      "OpenMP has no private sections or members; use a local array"};
    return variables;
  }

  /// For a loop that gets no pragma.
  void declarePrivates(const Construct &directive) {
    std::string text;
    for (const clang::ValueDecl *variable : privatesOf(directive))
      text +=
          concat(" __typeof__(", variable->getName().str(), ") ", variable->getName().str(), ";");
    if (!text.empty())
      editor.wrap(editor.at(bodyOf(directive)->getBeginLoc()), editor.lastOf(directive),
                  "{" + text + " ", " }");
  }

  /// Whether each gang has its own.
  bool isOfGang(const clang::ValueDecl *variable) const {
    const std::vector<Capture> &captures = file.captures.at(&compute).captures;
    auto capture = std::ranges::find(captures, variable, &Capture::variable);
    return computeKindOf(&compute) == Compute::Parallel &&
           (capture == captures.end() || capture->isChangedPrivately);
  }

  bool isCopiedBack(const clang::ValueDecl *variable) const {
    return llvm::any_of(file.captures.at(&compute).captures, [&](const Capture &each) {
      return each.variable == variable && each.kind == image::acc::Tag::Mapped;
    });
  }

  /// Sets `sharesScalar` if the iterations write one that is not private.
  std::string sharingOf(const ForStmt &loop, const Construct *directive,
                        const ir::LoopFacts &known) {
    static constexpr std::array operators = {"+", "*", "min", "max", "&", "|", "^", "&&", "||"};
    std::map<std::string, std::vector<std::string>> clauses;
    std::set<std::string> named;
    auto add = [&](const std::string &clause, const std::string &name, const std::string &item) {
      if (named.insert(name).second)
        clauses[clause].push_back(item);
    };
    for (const Reduced &each :
         directive != nullptr ? reductionsOf(*directive, file.context) : std::vector<Reduced>()) {
      std::string operation;
      llvm::raw_string_ostream(operation) << each.clause->getReductionOp();
      if (arrayOf(each.item) == nullptr)
        throw Fault{each.item->getExprLoc(), "OpenMP has no reductions on members; use a variable"};
      add("reduction(" + operation + ": ", arrayOf(each.item)->getNameAsString(),
          file.spell(each.item));
    }
    for (const clang::ValueDecl *variable :
         directive != nullptr ? privatesOf(*directive) : std::vector<const clang::ValueDecl *>())
      add("private(", variable->getNameAsString(), variable->getNameAsString());
    sharesScalar = false;
    for (const auto &[variable, use] : variablesOf(loop)) {
      std::string name = variable->getNameAsString();
      bool isScalar = variable->getType()->isScalarType();
      auto reduction =
          std::ranges::find(known.reductions, name, &std::pair<ir::Combine, std::string>::second);
      if (reduction != known.reductions.end() && reduction->first != ir::Combine::Custom &&
          !variable->getType()->isPointerType())
        add(concat("reduction(", operators.at(static_cast<size_t>(reduction->first)), ": "), name,
            name);
      else if (named.contains(name) || !(isScalar ? use.mayChange() : use.mayChangeContents))
        continue;
      else if (isScalar && known.privates.contains(name))
        add(known.written.contains(name) || isCopiedBack(variable) ? "lastprivate(" : "private(",
            name, name);
      else if (isScalar && !known.written.contains(name) && !isCopiedBack(variable) &&
               use.store != nullptr)
        add("private(", name, name);
      else if (directive != nullptr && suitsGangs(*directive) && isOfGang(variable))
        add("firstprivate(", name, name);
      else
        sharesScalar |= isScalar;
    }
    std::string text;
    for (const auto &[clause, items] : clauses)
      text += concat(" ", clause, llvm::join(items, ", "), ")");
    return text;
  }

  /// With the counters of inner `loop` directives, which OpenMP does not make private.
  std::vector<std::pair<const clang::ValueDecl *, Use>> variablesOf(const ForStmt &loop) const {
    Uses uses = usesOf(&loop, file.context);
    uses.variables.erase(counterVariable(loop));
    const clang::SourceManager &sources = file.context.getSourceManager();
    ast::walk(loop.getBody(), [&](const Stmt &part) {
      const clang::Expr *counter = counterOf(&part);
      if (counter != nullptr &&
          sources.isBeforeInTranslationUnit(nameOf(counter)->getLocation(), loop.getBeginLoc()))
        uses.variables[nameOf(counter)].store =
            llvm::cast<clang::DeclRefExpr>(counter->IgnoreParenImpCasts());
    });
    return {uses.variables.begin(), uses.variables.end()};
  }

  /// The last two of some collapsed loops change places, if the outer one has the better strides.
  void putUnitStrideInside(const ForStmt &outer, const ForStmt &inner) {
    auto headerOf = [&](const ForStmt &loop) {
      return std::pair(editor.at(loop.getBeginLoc()), editor.at(loop.getRParenLoc()));
    };
    bool isRectangle = llvm::none_of(
        std::array<const Stmt *, 3>{inner.getInit(), inner.getCond(), inner.getInc()},
        [&](const Stmt *part) {
          return usesOf(part, file.context).variables.contains(counterVariable(outer));
        });
    if (!isRectangle || outer.getBody()->IgnoreContainers() != &inner ||
        unitStrides(inner.getBody(), counterVariable(outer)) <=
            unitStrides(inner.getBody(), counterVariable(inner)))
      return;
    auto [a, b] = headerOf(outer);
    auto [c, d] = headerOf(inner);
    editor.replace(a, b, editor.textOf(c, d));
    editor.replace(c, d, editor.textOf(a, b));
  }

  void shareOut(const Construct &directive, bool isInThreads) {
    std::vector<const ForStmt *> loops;
    for (const Stmt *each : associatedLoops(directive)) {
      if (!isCountable(each, file.context) ||
          (!loops.empty() && loops.back()->getBody()->IgnoreContainers() != each))
        break;
      loops.push_back(llvm::cast<ForStmt>(each));
    }
    const ir::LoopFacts *known = factsOf(directive, *loops.front());
    // A `vector` loop keeps its lanes around loops that stay sequential.
    bool isLastVector = isInThreads && hasAny<clang::OpenACCVectorClause>(directive.clauses()) &&
                        outermostLoopsIn(loops.back()->getBody()).empty();
    bool isInnermost =
        (isLastVector || !hasLoop(loops.back()->getBody())) && !hasAtomics(directive);
    std::string clauses = known != nullptr ? sharingOf(*loops.front(), &directive, *known) : "";
    if (known == nullptr || (isInThreads && (!isInnermost || sharesScalar ||
                                             llvm::StringRef(clauses).contains("firstprivate")))) {
      declarePrivates(directive);
      return search(*bodyOf(directive), isInThreads);
    }
    bool hasLanes =
        isInnermost && !sharesScalar && !llvm::StringRef(clauses).contains("firstprivate");
    addPragma(editor, *loops.front(),
              concat(isInThreads ? "simd"
                     : hasLanes  ? "parallel for simd"
                                 : "parallel for",
                     loops.size() > 1 ? concat(" collapse(", loops.size(), ")") : "", clauses));
    if (loops.size() > 1)
      putUnitStrideInside(*loops[loops.size() - 2], *loops.back());
    search(*loops.back()->getBody(), true);
  }

  static bool hasAtomics(const Stmt &code) {
    bool found = false;
    ast::walk(&code, [&](const Stmt &part) { found |= isa<clang::OpenACCAtomicConstruct>(part); });
    return found;
  }

  Translation &file;
  SourceEditor &editor;
  const Construct &compute;
  const ir::RegionFacts &facts;
  const ConditionWriter &conditionFor;
  bool sharesScalar = false;
};

} // namespace

void writeAtomic(Translation &file, const clang::OpenACCAtomicConstruct &atomic) {
  constexpr std::array kinds = {" read", " write", " update", " capture", ""};
  addPragma(file.editor, *atomic.getAssociatedStmt(),
            concat("atomic", kinds.at(static_cast<size_t>(atomic.getAtomicKind()))));
}

void threadLoops(Translation &file, const Construct &compute, const ir::RegionFacts &facts,
                 const ConditionWriter &conditionFor) {
  Threader(file, compute, facts, conditionFor)
      .search(isLoop(&compute) ? static_cast<const Stmt &>(compute) : *bodyOf(compute), false);
}

} // namespace aclang::frontend::translate
