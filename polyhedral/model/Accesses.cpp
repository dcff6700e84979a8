#include "polyhedral/model/Accesses.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Jumps.h"
#include "ir/passes/Simplify.h"
#include "polyhedral/model/AffineReader.h"

#include <algorithm>

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// The first choice between two integers that a place's address is computed from.
Expr choiceIn(const Expr &expr, bool isAddress = true) {
  if (expr->isPlace() && !isAddress)
    return nullptr;
  if (expr->type.isInt() && (expr->is(Op::Select) || expr->is(Op::Min) || expr->is(Op::Max)))
    return expr;
  if (!expr->isPlace() && !expr->is(Op::Cast) && !expr->is(Op::Add) && !expr->is(Op::Sub) &&
      !expr->is(Op::Mul))
    return nullptr;
  for (const Expr &operand : expr->operands)
    if (Expr choice = choiceIn(operand, !operand->type.isScalar()))
      return choice;
  return nullptr;
}

class Collector {
public:
  explicit Collector(Nest given)
      : nest(std::move(given)), effects(effectsOf(nest.body)), reader(result.scop, effects) {
    for (const Var &variable : effects.addressTaken)
      effects.written.insert(variable);
  }

  Accesses run() {
    if (!onlyJumpsOnwards(nest.body))
      throw NotModelled("it has a jump");
    result.scop.setup = nest.setup;
    findPositions();
    visit(nest.body, {});
    for (const Stmt &stmt : nest.setup)
      forEachLoad(stmt, [&](const Expr &place) {
        if (Site site; std::optional<Access> access = resolve(place, false, site))
          result.scop.setupReads.push_back(*access);
      });
    result.scop.assumptions = reader.assumptions();
    return std::move(result);
  }

private:
  struct Context {
    Statement statement;
    Site site;
    std::vector<Expr> written;
  };

  /// Finds the variables that may tell how far a loop has come.
  void findPositions() {
    walk(nest.body, [&](const Stmt &stmt) {
      if (const auto *loop = stmt.as<For>()) {
        positions.insert(loop->counter);
        for (const Var &variable : effectsOf(loop->body).written)
          positions.insert(variable);
      } else if (const auto *decl = stmt.as<Decl>();
                 decl != nullptr && decl->init && tellsPosition(decl->init)) {
        positions.insert(decl->variable);
      }
    });
  }

  /// Data and patterns such as `i % 2` pick iterations from all over a loop, and bound no counter.
  bool tellsPosition(const Expr &expr) const {
    if (expr->type.isFloat() || expr->is(Op::Rem) || expr->is(Op::BitAnd))
      return false;
    if (expr->isPlace())
      return positions.contains(expr->variable);
    return std::ranges::any_of(expr->operands, [&](const Expr &e) { return tellsPosition(e); });
  }

  void doubt(const Expr &test, Context &context) const {
    context.site.isCertain = false;
    if (tellsPosition(test))
      context.site.narrowedLoops = context.statement.loops.size();
  }

  bool endsALoop(const Expr &value, const Context &context) {
    std::optional<Polynomial> bound = reader.affine(value);
    return bound && std::ranges::any_of(context.statement.loops, [&](size_t loop) {
             return std::ranges::count(result.scop.loops[loop].upper, *bound) > 0;
           });
  }

  /// The model's parameters are signed, so it would take SIZE_MAX for -1 in `i < limit` and in
  /// `i + shift < n`. Gives the same test in terms that it reads truly.
  Expr withLargeValuesTold(const Expr &test, const Context &context) {
    auto isWide = [](const Expr &value) {
      return value->type.isInt() && value->type.bits() == 64 && !value->type.isSigned();
    };
    auto isLimit = [&](const Expr &side) {
      return effects.isParameter(side) && !endsALoop(side, context);
    };
    auto isShifted = [&](const Expr &side) {
      return !effects.isParameter(side) && anyOf(side, [&](const Expr &e) {
        return e->variable && isWide(e) && effects.isParameter(e);
      });
    };
    auto isLarge = [&](const Expr &side) {
      return isLimit(side) || isShifted(side) ? lt(cast(Type::int64(), side), int64(0))
                                              : boolean(false);
    };
    auto clamped = [&](const Expr &side) {
      constexpr int64_t beyondAnyCounter = int64_t{1} << 56;
      return isLimit(side) ? minimum(side, number(side->type, beyondAnyCounter)) : side;
    };
    return rewrite(test, [&](const Expr &node) -> Expr {
      const std::vector<Expr> &in = node->operands;
      if (effects.isParameter(node))
        return node;
      if (!node->isComparison() || !isWide(in[0]))
        return nullptr;
      if (std::ranges::none_of(in, isShifted))
        return binary(node->op, clamped(in[0]), clamped(in[1]));
      if (!node->is(Op::Lt) && !node->is(Op::Le))
        return node;
      Expr leftIsSmall = negation(isLarge(in[0]));
      Expr rightIsLarge = isLarge(in[1]);
      return either(both(leftIsSmall, rightIsLarge), both(either(leftIsSmall, rightIsLarge), node));
    });
  }

  Context assuming(const Expr &test, bool holds, Context context) {
    const std::vector<Expr> &in = test->operands;
    if (test->is(Op::Not))
      return assuming(in[0], !holds, std::move(context));
    if (test->is(holds ? Op::And : Op::Or))
      return assuming(in[1], holds, assuming(in[0], holds, std::move(context)));
    bool usesPointer = anyOf(test, [](const Expr &node) { return node->type.isPointer(); });
    Expr exact = usesPointer ? nullptr : withLargeValuesTold(test, context);
    size_t known = reader.assumptions().size();
    std::vector<Polynomial> compared;
    if (auto text = exact ? reader.readCondition(exact, holds, compared) : std::nullopt) {
      context.statement.conditions.push_back({*text, compared});
      context.site.assumptions.insert(context.site.assumptions.end(),
                                      reader.assumptions().begin() + known,
                                      reader.assumptions().end());
    } else {
      doubt(test, context);
    }
    return context;
  }

  /// Follows a place to the parameter that it is reached from.
  std::optional<Access> resolve(const Expr &place, bool writes, Site &site) {
    Expr pointer = basePointer(place);
    if (!pointer)
      return std::nullopt;
    for (; pointer->is(Op::Cast) && pointer->operands[0]->type.isPointer();
         pointer = Expr(pointer->operands[0]))
      site.isReinterpreted = true;
    std::optional<Access> outer;
    if (pointer->is(Op::AddressOf)) {
      site.isReinterpreted = true;
      outer = resolve(pointer->operands[0], writes, site);
    } else if (pointer->variable && effects.isParameter(pointer)) {
      outer = Access{pointer->variable};
    } else {
      result.followsOtherPointers = true;
      escape(pointer);
    }
    if (!outer)
      return std::nullopt;
    Expr element = place;
    while (!element->operands[0]->type.isPointer())
      element = Expr(element->operands[0]);
    site.elementOffset = reader.offsetOf(element);
    return Access{outer->base, false, writes, place, outer->offset + reader.offsetOf(place)};
  }

  /// Notes the parameters that a pointer's value may come from.
  void escape(const Expr &value) {
    if (value->is(Op::AddressOf)) {
      if (Expr base = basePointer(value->operands[0]))
        escape(base);
    } else if (value->isPlace()) {
      if (value->type.isPointer())
        result.escaped.insert(value->variable);
    } else if (!value->type.isBool()) {
      std::ranges::for_each(value->operands, [&](const Expr &operand) { escape(operand); });
    }
  }

  ///   a[i > 0 ? i - 1 : 0]   =>   i > 0 ? a[i - 1] : a[0]
  bool recordBothWays(const Expr &place, bool writes, const Context &context) {
    constexpr size_t mostConditions = 8;
    Expr choice = choiceIn(place);
    if (!choice || effects.isParameter(choice) || readsMemory(choice) ||
        context.statement.conditions.size() > mostConditions)
      return false;
    std::vector<Expr> in = choice->operands;
    if (!choice->is(Op::Select))
      in.insert(in.begin(), choice->is(Op::Min) ? lt(in[0], in[1]) : lt(in[1], in[0]));
    std::array ways = {assuming(in[0], true, context), assuming(in[0], false, context)};
    if (std::ranges::any_of(ways, [&](const Context &way) {
          return way.statement.conditions.size() == context.statement.conditions.size();
        }))
      return false;
    for (size_t way = 0; way < ways.size(); ++way)
      record(rewrite(place, [&](const Expr &e) { return same(e, choice) ? in[way + 1] : nullptr; }),
             writes, ways[way]);
    return true;
  }

  void record(const Expr &place, bool writes, const Context &context) {
    if (!basePointer(place) || recordBothWays(place, writes, context))
      return;
    Site site = context.site;
    std::optional<Access> access = resolve(place, writes, site);
    if (!access)
      return;
    site.followsWrite =
        std::ranges::any_of(context.written, [&](const Expr &e) { return same(e, place); });
    result.sites.push_back(std::move(site));
    result.scop.statements.emplace_back(context.statement).accesses = {*access};
  }

  void visitAddress(const Expr &place, const Context &context) {
    for (const Expr &operand : place->operands) {
      if (operand->isPlace() && !operand->type.isScalar())
        visitAddress(operand, context);
      else
        visit(operand, context);
    }
  }

  void visit(const Expr &expr, const Context &context) {
    const std::vector<Expr> &in = expr->operands;
    if (expr->isPlace() || expr->is(Op::AddressOf)) {
      visitAddress(expr->isPlace() ? expr : in[0], context);
      if (expr->isPlace())
        record(expr, false, context);
    } else if (expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or)) {
      visit(in[0], context);
      for (size_t arm = 1; arm < in.size(); ++arm)
        if (readsMemory(in[arm]))
          visit(in[arm], assuming(in[0], arm == 1 && !expr->is(Op::Or), context));
    } else {
      for (const Expr &operand : in)
        visit(operand, context);
    }
  }

  void visitStore(const Expr &place, const Expr &value, Context &context) {
    visitAddress(place, context);
    context.site.stored = value;
    record(place, true, context);
    context.site.stored = nullptr;
    if (!basePointer(place))
      return;
    // Each access searches these. To forget one costs at most a transfer.
    constexpr size_t mostRemembered = 256;
    if (context.written.size() == mostRemembered)
      context.written.erase(context.written.begin());
    context.written.push_back(place);
  }

  /// The statement's own expressions.
  void visitOperands(const Stmt &stmt, Context &context) {
    const auto *assign = stmt.as<Assign>();
    const auto *call = stmt.as<Call>();
    const Expr *target =
        assign != nullptr ? &assign->target : (call != nullptr ? &call->result : nullptr);
    context.site.isAtomic = stmt.is<Atomic>();
    forEachExpr(stmt, [&](const Expr &expr) {
      if (&expr == target)
        return;
      visit(expr, context);
      escape(expr);
      result.followsOtherPointers |= call != nullptr && mayLeadToMemory(expr);
    });
    for (const Expr &place : targetsOf(stmt))
      visitStore(place, assign != nullptr ? assign->value : nullptr, context);
    context.site.isAtomic = false;
    for (const Reduction &reduction : reductionsOf(stmt))
      if (reduction.count)
        visitSection(reduction, context);
  }

  void visitSection(const Reduction &reduction, const Context &context) {
    Var element = makeVariable("element", Type::int64());
    effects.declared.insert(element);
    Expr place = index(addressOf(reduction.target), use(element));
    visitLoop({element, int64(0), reduction.count, {Assign{place, place}}}, context);
  }

  void visitLoop(const For &source, Context context) {
    Exits exits = exitsOf(source.body);
    std::optional<size_t> loop =
        exits.breaks || !exits.labels.empty() ? std::nullopt : reader.addLoop(source);
    if (loop)
      context.statement.loops.push_back(*loop);
    else
      context.site.isCertain = false;
    visit(source.body, context, loop && context.statement.loops.size() == 1);
  }

  void visitNested(const Stmt &stmt, const Context &context) {
    if (const auto *loop = stmt.as<For>())
      return visitLoop(*loop, context);
    if (const auto *branch = stmt.as<If>()) {
      visit(branch->then, assuming(branch->condition, true, context));
      return visit(branch->otherwise, assuming(branch->condition, false, context));
    }
    Context inner = context;
    if (stmt.is<While, Switch>())
      forEachExpr(stmt, [&](const Expr &test) { doubt(test, inner); });
    forEachBlock(stmt, [&](const Block &block) { visit(block, inner); });
  }

  /// Narrows the context to the paths that do not jump out of the statement.
  void passExits(const Stmt &stmt, bool mayBeLandedBehind, Context &context) {
    const auto *branch = stmt.as<If>();
    if (!mayBeLandedBehind && branch != nullptr && !branch->then.empty() &&
        branch->then.back().is<Break, Continue, Goto>() && !contains<Label>(stmt) &&
        !exitsOf(branch->otherwise).any()) {
      context = assuming(branch->condition, false, context);
      return;
    }
    context.site.isCertain = false;
    walk(stmt, [&](const Stmt &inner) {
      if (inner.is<If, Switch>())
        forEachExpr(inner, [&](const Expr &test) { doubt(test, context); });
    });
  }

  void visit(const Block &block, Context context, bool numbersParts = false) {
    bool hasLandings = std::ranges::any_of(block, &Stmt::is<Label, Case>);
    for (const Stmt &stmt : block) {
      if (numbersParts)
        context.site.part = &stmt - block.data();
      if (stmt.is<Label, Case>())
        context.written.clear();
      else if (contains<Case>(stmt) && isEnteredByJump(stmt, {stmt}))
        throw NotModelled("it has a jump");
      visitOperands(stmt, context);
      visitNested(stmt, context);
      if (exitsOf(stmt).any())
        passExits(stmt, hasLandings, context);
    }
  }

  Nest nest;
  Effects effects;
  Accesses result;
  AffineReader reader;
  VarSet positions;
};

} // namespace

std::vector<const Access *> Accesses::accessesOf(const std::vector<size_t> &statements) const {
  std::vector<const Access *> list;
  list.reserve(statements.size());
  for (size_t statement : statements)
    list.push_back(&access(statement));
  return list;
}

std::vector<size_t> Accesses::through(const Var &base) const {
  std::vector<size_t> statements;
  for (size_t statement = 0; statement < sites.size(); ++statement)
    if (access(statement).base == base)
      statements.push_back(statement);
  return statements;
}

VarSet Accesses::writtenBases() const {
  VarSet bases;
  for (size_t statement = 0; statement < sites.size(); ++statement)
    if (access(statement).writes)
      bases.insert(access(statement).base);
  return bases;
}

std::optional<size_t> Accesses::loopOf(const Var &counter) const {
  auto found = std::ranges::find(scop.loops, counter, &Loop::original);
  return found == scop.loops.end() ? std::nullopt
                                   : std::optional<size_t>(found - scop.loops.begin());
}

Accesses modelAccesses(Nest nest) { return Collector(std::move(nest)).run(); }

bool mayLeadToMemory(const Expr &argument) {
  Var owner = argument->is(Op::AddressOf) ? owningVariable(argument->operands[0]) : nullptr;
  return (owner ? owner->type : argument->type).containsPointer();
}

void forwardAddresses(Block &code, const VarSet &addressTaken) {
  forwardValues(code, [&](const Decl &decl) {
    constexpr size_t largest = 64;
    size_t size = 0;
    bool isExact = true;
    walk(decl.init, [&](const Expr &node) {
      ++size;
      isExact &= (!node->type.isFloat() || (node->isPlace() && !node->variable)) &&
                 !addressTaken.contains(node->variable);
    });
    return size <= largest && isExact && !readsMemory(decl.init);
  });
}

} // namespace aclang::polyhedral
