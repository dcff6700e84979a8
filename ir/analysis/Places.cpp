#include "ir/analysis/Places.h"

#include "ir/Walk.h"

namespace aclang::ir {

std::string nameOf(const Expr &place) {
  if (place->is(Op::Member))
    return place->operands[0]->type.record().fields[place->integer].name;
  return place->variable ? place->variable->name : nameOf(place->operands[0]);
}

namespace {

/// The struct or array that a place is a part of, or null.
Expr holderOf(const Expr &place) {
  bool isPart =
      place->is(Op::Member) || (place->is(Op::Index) && place->operands[0]->type.isArray());
  return isPart ? place->operands[0] : nullptr;
}

} // namespace

bool isPacked(const Expr &place) {
  for (Expr whole = holderOf(place); whole; whole = holderOf(whole))
    if (whole->type.isRecord() && whole->type.record().alignment < place->type.size())
      return true;
  return false;
}

bool isMisaligned(const Expr &place) {
  uint64_t offset = 0;
  for (Expr part = place; part; part = holderOf(part))
    if (part->is(Op::Member))
      offset += part->operands[0]->type.record().fields[part->integer].offset;
    else if (part->is(Op::Index) && !isConstant(part->operands[1], 0) &&
             part->type.size() % place->type.size() != 0)
      return true;
  return offset % place->type.size() != 0;
}

bool isInvariant(const Expr &value, const Effects &effects, const VarSet &addressTaken) {
  return !readsMemory(value) && effects.leavesAlone(value) &&
         !anyOf(value, [&](const Expr &node) { return addressTaken.contains(node->variable); });
}

} // namespace aclang::ir
