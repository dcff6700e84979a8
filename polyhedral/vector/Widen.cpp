#include "polyhedral/vector/Widen.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Jumps.h"
#include "polyhedral/model/Polynomial.h"

#include <algorithm>
#include <utility>

namespace aclang::polyhedral {
using namespace ir;

bool isContiguous(const Expr &place, const Var &counter) {
  Expr base = basePointer(place);
  if (!base || mentions(base, counter) || !place->type.isNumber() || place->type.isBool())
    return false;
  Atoms atoms;
  Atom step = atoms.intern(use(counter));
  // Whatever could wrap stays an atom, so the polynomial is exact.
  Polynomial offset = PolynomialReader(atoms, [](const Expr &) { return true; }).byteOffset(place);
  return offset.coefficientOf(step) == static_cast<int64_t>(place->type.size()) &&
         !offset.uses([&](Atom atom) { return atom != step && mentions(atoms[atom], counter); });
}

namespace {

struct Divergent : std::exception {};

class Widener {
public:
  Widener(Var counter, unsigned width, std::map<Var, Var> outer)
      : counter(std::move(counter)), width(width), vectors(std::move(outer)) {}

  Block run(const Block &body) {
    effects = effectsOf(body);
    for (const Var &variable : effects.written)
      if (!effects.declared.contains(variable) && !vectors.contains(variable))
        throw Divergent();
    for (size_t known = ~size_t{0}; std::exchange(known, vectors.size()) != vectors.size();)
      findVectors(body, false);
    return widen(body, nullptr);
  }

private:
  bool varies(const Expr &expr) const {
    return anyOf(expr, [&](const Expr &node) {
      return node->variable == counter || vectors.contains(node->variable);
    });
  }

  void findVectors(const Block &block, bool isMasked) {
    for (const Stmt &stmt : block) {
      bool dependsOnLane = isMasked;
      forEachExpr(stmt, [&](const Expr &expr) { dependsOnLane = dependsOnLane || varies(expr); });
      Var set = stmt.is<Decl>() ? stmt.as<Decl>()->variable : nullptr;
      if (const auto *assign = stmt.as<Assign>())
        set = owningVariable(assign->target);
      if (dependsOnLane && !stmt.is<Decl, Assign, If>())
        throw Divergent();
      if (dependsOnLane && set && !vectors.contains(set)) {
        if (!set->type.isNumber())
          throw Divergent();
        vectors[set] = makeVariable(set->name, Type::vector(set->type, width));
      }
      forEachBlock(stmt, [&](const Block &inner) { findVectors(inner, dependsOnLane); });
    }
  }

  static Expr laneOfVector(const Expr &vector, unsigned number) {
    Expr value = lane(vector, number);
    // A true lane holds all ones.
    return value->type.isBool() ? ne(value, boolean(false)) : value;
  }

  Expr inLane(const Expr &expr, unsigned number) const {
    return rewrite(expr, [&](const Expr &node) -> Expr {
      if (node->variable == counter)
        return plus(node, number);
      auto vector = vectors.find(node->variable);
      return vector == vectors.end() ? nullptr : laneOfVector(use(vector->second), number);
    });
  }

  Expr laneByLane(const Expr &expr) const {
    std::vector<Expr> values;
    values.reserve(width);
    for (unsigned number = 0; number < width; ++number)
      values.push_back(inLane(expr, number));
    return makeVector(std::move(values));
  }

  bool isVectorAccess(const Expr &place) const {
    return isContiguous(place, counter) &&
           !anyOf(place, [&](const Expr &node) { return vectors.contains(node->variable); });
  }

  /// Whether a lane that would have skipped this can evaluate it without harm.
  bool isHarmless(const Expr &expr) const {
    bool harmless = !anyOf(expr, [](const Expr &node) {
      return node->type.isInt() && (node->is(Op::Div) || node->is(Op::Rem)) &&
             constantOf(node->operands[1]).value_or(0) <= 0;
    });
    forEachLoad(expr, [&](const Expr &place) {
      harmless &= place->variable || std::ranges::any_of(accessed, [&](const Expr &other) {
                    return same(place, other);
                  });
    });
    return harmless;
  }

  Expr widen(const Expr &expr) const {
    if (!varies(expr))
      return broadcast(expr, width);
    if (expr->variable == counter) {
      std::vector<Expr> offsets;
      offsets.reserve(width);
      for (unsigned number = 0; number < width; ++number)
        offsets.push_back(int64(number));
      return add(broadcast(expr, width), makeVector(std::move(offsets)));
    }
    if (expr->variable)
      return use(vectors.at(expr->variable));
    if (expr->isPlace())
      return isVectorAccess(expr) ? lanes(expr, width) : laneByLane(expr);

    const std::vector<Expr> &in = expr->operands;
    bool chooses = expr->is(Op::Select) || expr->is(Op::And) || expr->is(Op::Or);
    if (expr->is(Op::Select) && !varies(in[0]))
      return select(in[0], widen(in[1]), widen(in[2]));
    bool hasVectorForm =
        expr->op >= Op::Cast && expr->op <= Op::Math && !expr->is(Op::Bitcast) &&
        std::ranges::all_of(in, [&](const Expr &operand) {
          return operand->type.isNumber() && (!expr->is(Op::Math) || operand->type == expr->type);
        });
    if (!hasVectorForm || (chooses && !std::all_of(in.begin() + 1, in.end(), [&](const Expr &arm) {
                             return isHarmless(arm);
                           })))
      return laneByLane(expr);
    ExprNode node = *expr;
    node.type = Type::vector(expr->type, width);
    for (Expr &operand : node.operands)
      operand = widen(operand);
    return std::make_shared<const ExprNode>(std::move(node));
  }

  void store(const Assign &assign, const Expr &mask, Block &out) const {
    if (!varies(assign.target) || !assign.target->type.isNumber())
      throw Divergent();
    if (isVectorAccess(assign.target) && (!mask || isHarmless(assign.target))) {
      // No other iteration touches these elements, so a masked lane can store back what is there.
      Expr value = mask ? select(mask, assign.value, assign.target) : assign.value;
      out.emplace_back(Assign{lanes(assign.target, width), widen(value)});
      return;
    }
    Expr values = mask ? nullptr : let(out, "values", widen(assign.value));
    for (unsigned number = 0; number < width; ++number) {
      Assign one{inLane(assign.target, number),
                 values ? laneOfVector(values, number) : inLane(assign.value, number)};
      out.push_back(mask ? Stmt(If{inLane(mask, number), {one}}) : Stmt(one));
    }
  }

  /// Declares a mask, and returns a scalar variable that stands for it.
  Expr declareMask(const Expr &holds, Block &out) {
    Var scalar = makeVariable("mask", Type::boolean());
    Expr value = widen(holds);
    out.emplace_back(Decl{vectors[scalar] = makeVariable("mask", value->type), value});
    return use(scalar);
  }

  void widen(const Stmt &stmt, const Expr &mask, Block &out) {
    auto masked = [&](const Expr &value, const Expr &otherwise) {
      return widen(mask ? select(mask, value, otherwise) : value);
    };
    const auto *decl = stmt.as<Decl>();
    const auto *assign = stmt.as<Assign>();
    const auto *branch = stmt.as<If>();
    if (decl != nullptr && vectors.contains(decl->variable)) {
      Expr zero = number(decl->variable->type, 0);
      out.emplace_back(
          Decl{vectors.at(decl->variable), masked(decl->init ? decl->init : zero, zero)});
    } else if (assign != nullptr && vectors.contains(assign->target->variable)) {
      out.emplace_back(Assign{widen(assign->target), masked(assign->value, assign->target)});
    } else if (assign != nullptr && !owningVariable(assign->target)) {
      store(*assign, mask, out);
    } else if (branch != nullptr && (mask || varies(branch->condition))) {
      Expr taken = declareMask(mask ? both(mask, branch->condition) : branch->condition, out);
      append(out, widen(branch->then, taken));
      if (!branch->otherwise.empty())
        append(out, widen(branch->otherwise,
                          declareMask(mask ? both(mask, negation(taken)) : negation(taken), out)));
    } else {
      Stmt &copy = out.emplace_back(stmt);
      if (auto *loop = copy.as<For>())
        loop->accumulators.clear();
      forEachBlock(copy, [&](Block &inner) { inner = widen(inner, nullptr); });
      if (const auto *loop = copy.as<While>();
          loop != nullptr &&
          !std::ranges::all_of(loop->step, [](auto &s) { return s.template is<Assign>(); }))
        throw Divergent();
    }
  }

  Block widen(const Block &block, const Expr &mask) {
    size_t inherited = accessed.size();
    if (!mask && !exitsOf(block).any())
      std::ranges::copy_if(
          certainAccesses(block), std::back_inserter(accessed), [&](const Expr &place) {
            return !readsMemory(addressOf(place)) && !anyOf(place, [&](const Expr &node) {
              return effects.written.contains(node->variable);
            });
          });
    Block out;
    for (const Stmt &stmt : block)
      widen(stmt, mask, out);
    accessed.resize(inherited);
    return out;
  }

  Var counter;
  unsigned width;
  /// For each variable that differs between lanes.
  std::map<Var, Var> vectors;
  Effects effects;
  /// Places that every lane is certain to access here, so they exist.
  std::vector<Expr> accessed;
};

} // namespace

std::optional<Block> widen(const Block &body, const Var &counter, unsigned lanes,
                           const std::map<Var, Var> &outer) {
  try {
    return Widener(counter, lanes, outer).run(body);
  } catch (const Divergent &) {
    return std::nullopt;
  }
}

} // namespace aclang::polyhedral
