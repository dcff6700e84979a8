#include "polyhedral/model/Scop.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"
#include "polyhedral/model/AffineReader.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
using namespace ir;
using Role = Scop::Role;

bool Scop::isLinear(const Polynomial &polynomial) const {
  return !has(polynomial, Role::Varying) &&
         std::ranges::all_of(polynomial.terms(), [&](const auto &term) {
           return std::ranges::count_if(
                      term.first, [&](Atom atom) { return roles[atom] == Role::Counter; }) <= 1;
         });
}

std::optional<int64_t> Scop::constantTrips(size_t loop) const {
  Polynomial trips = loops[loop].upper.front() - loops[loop].lower.front();
  return trips.isConstant() ? std::optional(trips.constantTerm()) : std::nullopt;
}

std::string islText(const Polynomial &affine) {
  std::string text = concat("(", affine.constantTerm());
  for (const auto &[monomial, coefficient] : affine.terms())
    if (!monomial.empty())
      text +=
          concat(coefficient < 0 ? " - " : " + ", std::abs(coefficient), "*a", monomial.front());
  return text + ")";
}

namespace {

/// Dependence analysis is quadratic in this.
constexpr size_t mostStatements = 40;

class Extractor {
public:
  explicit Extractor(Nest given)
      : nest(std::move(given)), effects(effectsOf(nest.body)), reader(scop, effects) {}

  Scop run() {
    scop.reductions = nest.reductions;
    scop.setup = nest.setup;
    if (!effects.addressTaken.empty())
      throw NotModelled(
          concat("it takes the address of '", (*effects.addressTaken.begin())->name, "'"));
    Statement root{.position = {0}};
    visit(nest.body, root);
    if (scop.loops.empty())
      throw NotModelled("its bounds are not affine, or it leaves iterations early");
    findLocals();
    if (scop.statements.empty() || scop.statements.size() > mostStatements)
      throw NotModelled(scop.statements.empty() ? "it does nothing" : "it has too many statements");
    for (Statement &statement : scop.statements)
      finish(statement);
    for (const Stmt &stmt : nest.setup)
      forEachLoad(stmt, [&](const Expr &place) { addAccess(scop.setupReads, place, false); });
    scop.assumptions = reader.assumptions();
    return std::move(scop);
  }

private:
  bool visitLoop(const For &source, Statement &context) {
    std::optional<size_t> loop = exitsOf(source.body).any() ? std::nullopt : reader.addLoop(source);
    if (!loop)
      return false;
    Statement inner = context;
    inner.loops.push_back(*loop);
    inner.position.push_back(0);
    visit(source.body, inner);
    ++context.position.back();
    return true;
  }

  bool visitBranch(const If &branch, Statement &context) {
    // A test of parameters alone would only multiply the code that isl generates.
    if (effects.isParameter(branch.condition) && !contains<For>(branch.then) &&
        !contains<For>(branch.otherwise))
      return false;
    std::vector<Polynomial> compared;
    std::optional<std::string> holds = reader.readCondition(branch.condition, true, compared);
    std::optional<std::string> fails = reader.readCondition(branch.condition, false, compared);
    if (!holds || !fails)
      return false;
    context.conditions.push_back({*holds, compared});
    visit(branch.then, context);
    context.conditions.back().text = *fails;
    visit(branch.otherwise, context);
    context.conditions.pop_back();
    return true;
  }

  void visit(const Block &block, Statement &context) {
    bool extendsLast = false;
    for (const Stmt &stmt : block) {
      const auto *loop = stmt.as<For>();
      const auto *branch = stmt.as<If>();
      if ((loop != nullptr && visitLoop(*loop, context)) ||
          (branch != nullptr && visitBranch(*branch, context))) {
        extendsLast = false;
        continue;
      }
      if (!std::exchange(extendsLast, true)) {
        scop.statements.push_back(context);
        ++context.position.back();
      }
      scop.statements.back().body.push_back(stmt);
    }
  }

  /// Lifts out the declarations of variables that several statements share.
  void findLocals() {
    VarSet shared;
    for (const Statement &statement : scop.statements)
      for (const Var &variable : effectsOf(statement.body).free())
        shared.insert(variable);
    for (Statement &statement : scop.statements)
      expandEach(statement.body, [&](Stmt stmt, Block &out) {
        const auto *decl = stmt.as<Decl>();
        if (decl == nullptr || !shared.contains(decl->variable))
          return out.push_back(std::move(stmt));
        scop.locals.push_back({decl->variable, statement.loops.size()});
        if (decl->init)
          out.emplace_back(Assign{use(decl->variable), decl->init}, stmt.location);
      });
    std::erase_if(scop.statements,
                  [](const Statement &statement) { return statement.body.empty(); });

    for (const Var &variable : effects.written)
      if (!effects.declared.contains(variable) &&
          std::ranges::count(scop.reductions, variable, &Reduction::partial) == 0)
        throw NotModelled(concat("it changes '", variable->name, "'"));
    for (const Reduction &reduction : scop.reductions)
      if (std::ranges::count_if(scop.statements, [&](const Statement &statement) {
            return effectsOf(statement.body).mentioned.contains(reduction.partial);
          }) > 1)
        throw NotModelled(concat("it updates '", reduction.partial->name, "' at several depths"));
  }

  void addAccess(std::vector<Access> &accesses, const Expr &place, bool writes) {
    Expr pointer = basePointer(place);
    if (!pointer) {
      if (Var owner = owningVariable(place);
          std::ranges::count(scop.locals, owner, &Scop::Local::variable) > 0)
        accesses.push_back({owner, true, writes, place});
      return;
    }
    if (!pointer->variable || !effects.isParameter(pointer))
      throw NotModelled("it follows a pointer that changes from one iteration to the next");
    accesses.push_back({pointer->variable, false, writes, place, reader.offsetOf(place)});
  }

  void finish(Statement &statement) {
    walk(statement.body, [&](Stmt &stmt) {
      forEachLoad(stmt, [&](const Expr &place) { addAccess(statement.accesses, place, false); });
      for (const Expr &target : targetsOf(stmt))
        addAccess(statement.accesses, target, true);
    });
    for (Access &access : statement.accesses)
      access.place = reader.widen(access.place);
    walk(statement.body,
         [&](Stmt &stmt) { forEachExpr(stmt, [&](Expr &expr) { expr = reader.widen(expr); }); });
  }

  Nest nest;
  Effects effects;
  Scop scop;
  AffineReader reader;
};

} // namespace

Scop extractScop(Nest nest) { return Extractor(std::move(nest)).run(); }

} // namespace aclang::polyhedral
