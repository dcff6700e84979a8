#include "ir/Expr.h"

#include <algorithm>
#include <array>
#include <bit>

namespace aclang::ir {
namespace {

constexpr auto opNames = std::to_array<std::string_view>({
    "int",
    "float",
    "aggregate",
    "variable",
    "index",
    "member",
    "lanes",
    "address",
    "cast",
    "bitcast",
    "neg",
    "not",
    "bitnot",
    "add",
    "sub",
    "mul",
    "div",
    "rem",
    "shl",
    "shr",
    "bitand",
    "bitor",
    "bitxor",
    "min",
    "max",
    "eq",
    "ne",
    "lt",
    "le",
    "and",
    "or",
    "select",
    "math",
    "broadcast",
    "vector",
    "lane",
    "team-number",
    "team-count",
    "thread-number",
    "thread-count",
    "max-threads",
    "nesting-level",
    "outer-thread-number",
    "outer-thread-count",
    "thread-limit",
    "group-id",
    "local-id",
    "item-id",
    "device-number",
    "device-count",
    "compute-units",
    "vector-bytes",
    "l1-bytes",
    "l2-bytes",
    "local-bytes",
    "next-launch-fits",
    "granted-threads",
    "same-allocation",
    "adjustable",
    "watched",
});
static_assert(opNames.size() == static_cast<size_t>(Op::Watched) + 1);

/// Steps outwards through fields and array elements, which share their parent's storage.
Expr outermostPlace(Expr place) {
  while (place->is(Op::Member) || place->is(Op::Lanes) ||
         (place->is(Op::Index) && place->operands[0]->type.isArray()))
    place = Expr(place->operands[0]);
  return place;
}

} // namespace

Var makeVariable(std::string name, Type type, Storage storage) {
  return std::make_shared<const Variable>(
      Variable{.name = std::move(name), .type = std::move(type), .storage = storage});
}

std::string_view nameOf(Op op) { return opNames[static_cast<size_t>(op)]; }

std::optional<Op> opNamed(std::string_view name) {
  const auto *found = std::ranges::find(opNames, name);
  if (found == opNames.end())
    return std::nullopt;
  return static_cast<Op>(found - opNames.begin());
}

bool same(const Expr &a, const Expr &b) {
  if (a == b)
    return true;
  return a && b && a->op == b->op && a->integer == b->integer && a->variable == b->variable &&
         std::bit_cast<uint64_t>(a->real) == std::bit_cast<uint64_t>(b->real) &&
         a->name == b->name && a->type == b->type &&
         std::ranges::equal(a->operands, b->operands, same);
}

std::optional<int64_t> constantOf(const Expr &expr) {
  if (expr && expr->is(Op::Int))
    return expr->integer;
  return std::nullopt;
}

Var owningVariable(const Expr &place) { return outermostPlace(place)->variable; }

Expr basePointer(const Expr &place) {
  Expr outermost = outermostPlace(place);
  return outermost->is(Op::Index) ? outermost->operands[0] : nullptr;
}

} // namespace aclang::ir
