#include "codegen/MembersUsed.h"

#include "ir/Link.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <algorithm>
#include <map>

namespace aclang::codegen {
using namespace ir;

namespace {

using Test = std::function<bool(const Expr &)>;

/// `isObject` accepts the places that may be the struct, and `leadsToIt` their pointers.
std::vector<image::MemberUse> membersOf(const Record &record, const Block &body, bool mayWrite,
                                        const Test &isObject, const Test &leadsToIt) {
  auto isField = [&](const Expr &expr) {
    return expr->is(Op::Member) && isObject(expr->operands[0]);
  };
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
    otherUses += (leadsToIt(expr) ? 1 : 0) - (isField(expr) ? 1 : 0);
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

bool holdsClosure(const Type &type) {
  if (type.isPointer() || type.isArray())
    return holdsClosure(type.element());
  return type.isRecord() && (type.record().isClosure ||
                             std::ranges::any_of(type.record().fields, holdsClosure, &Field::type));
}

} // namespace

std::vector<image::MemberUse> membersUsed(const Var &pointer, const Block &body, bool mayWrite) {
  return membersOf(
      pointer->type.element().record(), body, mayWrite,
      [&](const Expr &place) {
        return place->is(Op::Index) && place->operands[0]->variable == pointer &&
               isConstant(place->operands[1], 0);
      },
      [&](const Expr &expr) { return expr->variable == pointer; });
}

/// A captured pointer has no type until it is cast, and is then not followed, so every struct of
/// that type counts.
std::vector<image::MemberUse> membersUsedIfCaptured(const Var &pointer, const Region &region,
                                                    const Functions &functions) {
  const Type &type = pointer->type.element();
  if (std::ranges::none_of(region.parameters, [&](const Var &other) {
        return other != pointer && holdsClosure(other->type);
      }))
    return {};
  Block code = region.body;
  for (const auto &[name, function] : reachableFrom(calleesOf(region.body), functions))
    append(code, function.body);
  if (!containsExpr(code, [&](const Expr &expr) {
        return expr->is(Op::Cast) && expr->type == pointer->type &&
               expr->operands[0]->type == Type::pointer({});
      }))
    return {};
  auto isObject = [&](const Expr &place) { return place->is(Op::Index) && place->type == type; };
  return membersOf(type.record(), code, true, isObject, isObject);
}

} // namespace aclang::codegen
