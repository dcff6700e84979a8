#include "polyhedral/model/Scop.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"
#include "polyhedral/model/AffineReader.h"

#include <algorithm>
#include <ranges>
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

std::optional<int64_t> Scop::mostTrips(size_t statement, size_t loop) const {
  std::vector<Polynomial> bounds;
  for (const Polynomial &upper : loops[loop].upper)
    for (const Polynomial &lower : loops[loop].lower)
      bounds.push_back(upper - lower);
  for (size_t outer : std::views::reverse(statements[statement].loops))
    for (const Polynomial &bound : std::exchange(bounds, {})) {
      int64_t factor = bound.coefficientOf(loops[outer].atom).constantTerm();
      if (factor == 0) {
        bounds.push_back(bound);
        continue;
      }
      for (const Polynomial &end : factor > 0 ? loops[outer].upper : loops[outer].lower)
        bounds.push_back(bound + (end - Polynomial::of(loops[outer].atom)) * factor);
    }
  std::erase_if(bounds, [](const Polynomial &bound) { return !bound.isConstant(); });
  if (bounds.empty())
    return std::nullopt;
  return std::ranges::min(bounds, {}, &Polynomial::constantTerm).constantTerm();
}

bool Statement::uses(const Var &base) const {
  return std::ranges::count(accesses, base, &Access::base) > 0;
}

size_t Scop::depth() const {
  size_t deepest = 0;
  for (const Statement &statement : statements)
    deepest = std::max(deepest, statement.loops.size());
  return deepest;
}

size_t Scop::sharedDepth(size_t a, size_t b) const {
  const Statement &first = statements[a];
  const Statement &second = statements[b];
  size_t shared = 0;
  while (shared < std::min(first.loops.size(), second.loops.size()) &&
         first.position[shared] == second.position[shared])
    ++shared;
  return shared;
}

bool Scop::hasSums() const {
  return std::ranges::any_of(statements, [&](const Statement &statement) {
    return std::ranges::any_of(statement.accesses, [&](const Access &access) {
      return access.writes && std::ranges::any_of(statement.loops, [&](size_t loop) {
               return access.offset.coefficientOf(loops[loop].atom).isZero();
             });
    });
  });
}

Polynomial Scop::addParameter(const Var &variable) {
  Atom atom = atoms.intern(use(variable));
  roles.resize(atoms.size(), Role::Varying);
  values.resize(atoms.size());
  roles[atom] = Role::Parameter;
  values[atom] = use(variable);
  return Polynomial::of(atom);
}

Polynomial Scop::addParameter(Block &plan, const std::string &name, const Expr &value) {
  if (std::optional<int64_t> known = constantOf(value))
    return *known;
  return addParameter(let(plan, name, value)->variable);
}

std::string Scop::addArray(const Var &pointer) {
  Atom atom = atoms.intern(use(pointer));
  roles.resize(atoms.size(), Role::Varying);
  values.resize(atoms.size());
  return concat("X", atom, "_");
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
    std::vector<Access> &accesses = statement.accesses;
    for (size_t part = 0; part < statement.body.size(); ++part) {
      size_t known = accesses.size();
      walk(statement.body[part], [&](const Stmt &stmt) {
        forEachLoad(stmt, [&](const Expr &place) { addAccess(accesses, place, false); });
        for (const Expr &target : targetsOf(stmt))
          addAccess(accesses, target, true);
      });
      for (Access &access : std::span(accesses).subspan(known))
        access.part = part;
    }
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

/// The place that one part of a statement adds to or otherwise updates, if a loop comes back to it
/// and the part touches its array nowhere else.
Expr sumIn(const Statement &statement, size_t part, const Scop &scop) {
  auto own = statement.accesses | std::views::filter([&](auto &a) { return a.part == part; });
  auto store = std::ranges::find(own, true, &Access::writes);
  if (store == own.end())
    return nullptr;
  auto isSum = [&](const Access &access) { return same(access.place, store->place); };
  auto isOperand = [&](const Access &access) {
    return !access.writes && access.base != store->base;
  };
  bool isRevisited = std::ranges::any_of(statement.loops, [&](size_t loop) {
    return !mentions(store->place, scop.loops[loop].counter);
  });
  return isRevisited && std::ranges::count_if(own, isSum) > 1 &&
                 std::ranges::all_of(own, [&](auto &a) { return isSum(a) || isOperand(a); })
             ? store->place
             : nullptr;
}

/// As the second of `c += x; c += y;` does. Only together are those a contraction.
bool continuesSum(const Statement &statement, size_t part, const Scop &scop) {
  Expr sum = sumIn(statement, part, scop);
  Expr before = sumIn(statement, part - 1, scop);
  return sum && before && same(sum, before);
}

} // namespace

Scop extractScop(Nest nest) { return Extractor(std::move(nest)).run(); }

void splitStatements(Scop &scop) {
  std::vector<Statement> parts;
  for (const Statement &whole : scop.statements) {
    Statement part = whole;
    for (size_t &place : part.position)
      place *= mostStatements;
    auto access = whole.accesses.begin();
    auto first = whole.body.begin();
    for (auto last = first + 1; first != whole.body.end(); ++last) {
      auto next = static_cast<size_t>(last - whole.body.begin());
      if (continuesSum(whole, next, scop))
        continue;
      part.body = {first, last};
      Effects own = effectsOf(part.body);
      if (std::ranges::any_of(effectsOf(Block(last, whole.body.end())).free(),
                              [&](const Var &variable) { return own.declared.contains(variable); }))
        continue;
      part.accesses.clear();
      for (; access != whole.accesses.end() && access->part < next; ++access)
        part.accesses.push_back(*access);
      if (parts.size() == mostStatements)
        return;
      parts.push_back(part);
      ++part.position.back();
      first = last;
    }
  }
  if (scop.reductions.empty())
    scop.statements = std::move(parts);
}

} // namespace aclang::polyhedral
