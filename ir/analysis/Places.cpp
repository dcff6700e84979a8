#include "ir/analysis/Places.h"

#include "ir/Walk.h"

namespace aclang::ir {

std::string nameOf(const Expr &place) {
  if (place->is(Op::Member))
    return place->operands[0]->type.record().fields[place->integer].name;
  return place->variable ? place->variable->name : nameOf(place->operands[0]);
}

bool isInvariant(const Expr &value, const Effects &effects, const VarSet &addressTaken) {
  return !readsMemory(value) && effects.leavesAlone(value) &&
         !anyOf(value, [&](const Expr &node) { return addressTaken.contains(node->variable); });
}

} // namespace aclang::ir
