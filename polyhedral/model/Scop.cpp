#include "polyhedral/model/Scop.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"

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
      : nest(std::move(given)), effects(effectsOf(nest.body)),
        reader(scop.atoms,
               [this](const Expr &expr) { return isParameter(expr) || isVarying(expr); }) {}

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
    scop.assumptions = std::move(reader.assumptions);
    return std::move(scop);
  }

private:
  bool isParameter(const Expr &expr) const { return effects.isParameter(expr); }

  bool isVarying(const Expr &expr) const {
    if (expr->variable)
      return !counters.contains(expr->variable) && !isParameter(expr);
    return expr->isPlace() ||
           std::ranges::any_of(expr->operands, [&](const Expr &e) { return isVarying(e); });
  }

  /// Gives the atoms that the reader has met since the last call their roles.
  void classifyAtoms() {
    for (Atom atom = scop.roles.size(); atom < scop.atoms.size(); ++atom) {
      Expr expr = scop.atoms[atom];
      if (auto counter = counters.find(expr->variable); counter != counters.end()) {
        scop.roles.push_back(Role::Counter);
        scop.values.push_back(use(counter->second));
      } else if (isParameter(expr)) {
        scop.roles.push_back(Role::Parameter);
        scop.values.push_back(toInt64(expr->variable ? expr : let(scop.setup, "parameter", expr)));
        if (expr->type.bits() == 64)
          reader.assumptions.push_back({Polynomial::of(atom), expr->type});
      } else {
        scop.roles.push_back(Role::Varying);
        scop.values.emplace_back();
      }
    }
  }

  /// Runs `read`, and drops its assumptions again unless its result is used.
  std::optional<Polynomial> tryRead(const std::function<Polynomial()> &read,
                                    const std::function<bool(const Polynomial &)> &isUsable) {
    std::vector<RangeAssumption> before = std::exchange(reader.assumptions, {});
    Polynomial result = read();
    std::vector<RangeAssumption> needed = std::exchange(reader.assumptions, std::move(before));
    classifyAtoms();
    if (!isUsable(result) ||
        !std::ranges::all_of(needed, [&](auto &a) { return scop.isLinear(a.value); }))
      return std::nullopt;
    std::ranges::copy(needed, std::back_inserter(reader.assumptions));
    return result;
  }

  std::optional<Polynomial> affine(const Expr &expr) {
    if (!expr->type.isIntegral())
      return std::nullopt;
    auto isAffine = [&](const Polynomial &p) { return scop.isAffine(p); };
    if (auto result = tryRead([&] { return reader.value(expr); }, isAffine);
        result || !isParameter(expr))
      return result;
    // A product of parameters is one more parameter.
    return tryRead([&] { return Polynomial::of(scop.atoms.intern(expr)); }, isAffine);
  }

  /// Reads a bound that is the least (`op` is Min) or the greatest of several.
  bool readBounds(const Expr &expr, Op op, std::vector<Polynomial> &bounds) {
    const std::vector<Expr> &in = expr->operands;
    if (expr->is(Op::Select) && !isParameter(expr) && (in[0]->is(Op::Lt) || in[0]->is(Op::Le))) {
      // In `a < b ? x : y`, x is the lesser arm if `x - y` is `a - b`.
      auto a = affine(in[0]->operands[0]);
      auto b = affine(in[0]->operands[1]);
      auto x = affine(in[1]);
      auto y = affine(in[2]);
      if (a && b && x && y && *x - *y == (op == Op::Min ? *a - *b : *b - *a)) {
        bounds.insert(bounds.end(), {*x, *y});
        return true;
      }
    }
    if (expr->is(op) && !isParameter(expr))
      return readBounds(in[0], op, bounds) && readBounds(in[1], op, bounds);
    std::optional<Polynomial> bound = affine(expr);
    if (bound)
      bounds.push_back(*bound);
    return bound.has_value();
  }

  std::optional<std::string> readCondition(const Expr &condition, bool holds,
                                           std::vector<Polynomial> &compared) {
    const std::vector<Expr> &in = condition->operands;
    if (isParameter(condition)) {
      Atom truth = scop.atoms.intern(condition);
      classifyAtoms();
      return concat(islText(Polynomial::of(truth)), holds ? " > 0" : " <= 0");
    }
    if (condition->is(Op::Not))
      return readCondition(in[0], !holds, compared);
    if (condition->is(Op::And) || condition->is(Op::Or)) {
      auto left = readCondition(in[0], holds, compared);
      auto right = readCondition(in[1], holds, compared);
      if (!left || !right)
        return std::nullopt;
      return concat("(", *left, condition->is(Op::And) == holds ? " and " : " or ", *right, ")");
    }
    auto left = condition->isComparison() ? affine(in[0]) : std::nullopt;
    auto right = left ? affine(in[1]) : std::nullopt;
    if (!left || !right)
      return std::nullopt;
    std::string difference = islText(compared.emplace_back(*left - *right));
    if (condition->is(Op::Lt))
      return difference + (holds ? " < 0" : " >= 0");
    if (condition->is(Op::Le))
      return difference + (holds ? " <= 0" : " > 0");
    return condition->is(Op::Eq) == holds
               ? difference + " = 0"
               : concat("(", difference, " < 0 or ", difference, " > 0)");
  }

  bool visitLoop(const For &source, Statement &context) {
    Loop loop{makeVariable(source.counter->name, Type::int64())};
    if (source.step != 1 || exitsOf(source.body).any() ||
        !readBounds(source.begin, Op::Max, loop.lower) ||
        !readBounds(source.end, Op::Min, loop.upper))
      return false;
    counters[source.counter] = loop.counter;
    loop.atom = scop.atoms.intern(use(source.counter));
    loop.accumulators = source.accumulators;
    classifyAtoms();
    Statement inner = context;
    inner.loops.push_back(scop.loops.size());
    inner.position.push_back(0);
    scop.loops.push_back(std::move(loop));
    visit(source.body, inner);
    ++context.position.back();
    return true;
  }

  bool visitBranch(const If &branch, Statement &context) {
    // A test of parameters alone would only multiply the code that isl generates.
    if (isParameter(branch.condition) && !contains<For>(branch.then) &&
        !contains<For>(branch.otherwise))
      return false;
    std::vector<Polynomial> compared;
    std::optional<std::string> holds = readCondition(branch.condition, true, compared);
    std::optional<std::string> fails = readCondition(branch.condition, false, compared);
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
    if (!pointer->variable || !isParameter(pointer))
      throw NotModelled("it follows a pointer that changes from one iteration to the next");
    std::optional<Polynomial> offset =
        tryRead([&] { return reader.byteOffset(place); }, [](auto &) { return true; });
    // An atom for the whole place stands for an offset of which nothing is known.
    accesses.push_back({pointer->variable, false, writes, place,
                        offset.value_or(Polynomial::of(scop.atoms.intern(place)))});
    classifyAtoms();
  }

  /// Rewrites an expression over the 64-bit counters, with each subscript in the polynomial's form.
  Expr widen(const Expr &expr) {
    return rewrite(expr, [&](const Expr &node) -> Expr {
      if (auto counter = counters.find(node->variable); counter != counters.end())
        return cast(node->type, use(counter->second));
      auto subscript = node->is(Op::Index)
                           ? tryRead([&] { return reader.subscript(node->operands[1]); },
                                     [](auto &) { return true; })
                           : std::nullopt;
      if (!subscript)
        return nullptr;
      return index(widen(node->operands[0]), subscript->toExpr([&](Atom atom) {
        return scop.values[atom] ? scop.values[atom] : toInt64(widen(Expr(scop.atoms[atom])));
      }));
    });
  }

  void finish(Statement &statement) {
    walk(statement.body, [&](Stmt &stmt) {
      forEachLoad(stmt, [&](const Expr &place) { addAccess(statement.accesses, place, false); });
      for (const Expr &target : targetsOf(stmt))
        addAccess(statement.accesses, target, true);
    });
    for (Access &access : statement.accesses)
      access.place = widen(access.place);
    walk(statement.body,
         [&](Stmt &stmt) { forEachExpr(stmt, [&](Expr &expr) { expr = widen(expr); }); });
  }

  Nest nest;
  Effects effects;
  Scop scop;
  PolynomialReader reader;
  /// From the program's counters to their stand-ins.
  std::map<Var, Var> counters;
};

} // namespace

Scop extractScop(Nest nest) { return Extractor(std::move(nest)).run(); }

} // namespace aclang::polyhedral
