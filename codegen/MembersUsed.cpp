#include "codegen/MembersUsed.h"

#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <algorithm>
#include <map>

namespace aclang::codegen {
using namespace ir;

std::vector<image::MemberUse> membersUsed(const Var &pointer, const Block &body, bool mayWrite) {
  auto isField = [&](const Expr &expr) {
    if (!expr->is(Op::Member) || !expr->operands[0]->is(Op::Index))
      return false;
    const std::vector<Expr> &element = expr->operands[0]->operands;
    return element[0]->variable == pointer && isConstant(element[1], 0);
  };
  const Record &record = pointer->type.element().record();
  std::map<int64_t, bool> writesField;
  auto noteWrite = [&](Expr place) {
    while (!isField(place) && !place->variable && !place->operands[0]->type.isPointer() &&
           place->operands[0]->isPlace())
      place = Expr(place->operands[0]);
    if (isField(place))
      writesField[place->integer] = true;
  };
  int64_t otherUses = 0;
  walkExprs(body, [&](const Expr &expr) {
    otherUses += (expr->variable == pointer ? 1 : 0) - (isField(expr) ? 1 : 0);
    if (isField(expr))
      writesField.try_emplace(expr->integer);
    if (expr->is(Op::AddressOf))
      noteWrite(expr->operands[0]);
  });
  if (otherUses > 0)
    return {{0, record.size, mayWrite, true}};
  walk(body, [&](const Stmt &stmt) { std::ranges::for_each(targetsOf(stmt), noteWrite); });

  std::vector<image::MemberUse> members;
  members.reserve(writesField.size());
  for (auto [number, writes] : writesField)
    members.push_back({record.fields[number].offset, record.fields[number].type.size(), writes});
  return members;
}

} // namespace aclang::codegen
