#include "codegen/Parameters.h"

#include "codegen/MembersUsed.h"
#include "codegen/PlanWriter.h"
#include "codegen/PointerUses.h"
#include "codegen/Steering.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <algorithm>

namespace aclang::codegen {
using namespace ir;

namespace {

void findCaptures(const Record &record, uint64_t start, std::vector<uint64_t> &offsets) {
  for (const Field &field : record.fields) {
    if (field.type.isRecord() && !record.isUnion)
      findCaptures(field.type.record(), start + field.offset, offsets);
    else if (field.type.isPointer() && record.isClosure)
      offsets.push_back(start + field.offset);
  }
}

/// A pointer is only read if every use of it is the base of a load.
image::Parameter describe(const Var &parameter, const Block &body) {
  image::Parameter result{parameter->name, scalarOf(parameter->type)};
  result.symbol = parameter->symbol;
  if (!parameter->type.isPointer())
    return result;
  const Type &element = parameter->type.element().withoutArrays();
  result.elementBytes = element.isVoid() ? 0 : element.size();
  if (element.isFloat())
    result.element = image::Element::Float;
  else if (element.isIntegral())
    result.element = element.isSigned() ? image::Element::Signed : image::Element::Unsigned;
  result.holdsPointers = parameter->type.element().containsPointer();
  if (const Type &pointee = parameter->type.element();
      pointee.isRecord() && pointee.containsPointer()) {
    result.holderBytes = pointee.size();
    findCaptures(pointee.record(), 0, result.nestedCaptures);
  }
  size_t uses = 0;
  size_t nullTests = 0;
  size_t loads = 0;
  walkExprs(body, [&](const Expr &expr) {
    uses += expr->variable == parameter ? 1 : 0;
    nullTests +=
        expr->is(Op::Cast) && expr->type.isBool() && expr->operands[0]->variable == parameter ? 1
                                                                                              : 0;
  });
  walk(body, [&](const Stmt &stmt) {
    forEachLoad(stmt, [&](const Expr &place) {
      Expr base = basePointer(place);
      loads += base && base->variable == parameter ? 1 : 0;
    });
    // These read their target too, and were counted as loads.
    if (!stmt.is<Assign, Call>())
      for (const Expr &target : targetsOf(stmt))
        result.writes |= mentions(target, parameter);
  });
  result.reads = uses > nullTests;
  result.writes |= uses > nullTests + loads;
  if (parameter->type.element().isRecord())
    result.members = membersUsed(parameter, body, result.writes);
  return result;
}

/// Guards compare addresses, and load nothing that the code behind them does not.
Block withoutChecks(Block body) {
  walk(body, [](Stmt &stmt) {
    if (auto *guard = stmt.as<Guard>()) {
      guard->setup.clear();
      guard->condition = boolean(true);
    }
  });
  return body;
}

/// Whether the code may store through a pointer that it found in memory, or made from an integer.
/// That may lead into the data of any parameter.
bool storesAnywhere(const Region &region) {
  bool findsPointer = false;
  bool storesIndirectly = false;
  walk(region.body, [&](const Stmt &stmt) {
    forEachLoad(stmt, [&](const Expr &place) {
      findsPointer |= !place->variable && place->type.containsPointer();
    });
    for (const Expr &target : targetsOf(stmt))
      if (Expr base = basePointer(target))
        storesIndirectly |= std::ranges::count(region.parameters, base->variable) == 0;
    if (const auto *call = stmt.as<Call>())
      for (const Expr &argument : call->arguments) {
        const Type &type = argument->type;
        storesIndirectly |= type.containsPointer();
        findsPointer |= type.isPointer() && type.element().containsPointer();
      }
  });
  findsPointer |= containsExpr(region.body, [](const Expr &expr) {
    return expr->type.isPointer() && (expr->is(Op::Cast) || expr->is(Op::Bitcast)) &&
           !expr->operands[0]->type.isPointer();
  });
  return findsPointer && storesIndirectly;
}

} // namespace

std::vector<image::Parameter> describeParameters(const Region &region, const Functions &functions,
                                                 const std::vector<Extent> &extents,
                                                 bool dropsTransfers) {
  Block body = withoutChecks(region.body);
  std::set<Var> steering = findSteeringVariables(body);
  bool mayWriteAll = dropsTransfers && storesAnywhere(region);
  std::vector<std::vector<image::PointerUse>> pointers = findPointerUses(region, functions);
  std::vector<image::Parameter> parameters;
  for (size_t i = 0; i < region.parameters.size(); ++i) {
    image::Parameter &parameter = parameters.emplace_back(describe(region.parameters[i], body));
    if (const Type &type = region.parameters[i]->type;
        type.isPointer() && type.element().isRecord())
      parameter.membersIfCaptured = membersUsedIfCaptured(region.parameters[i], region, functions);
    parameter.isInert = !steering.contains(region.parameters[i]);
    parameter.pointers = std::move(pointers[i]);
    parameter.writes |= mayWriteAll && parameter.type.isPointer;
    if (i < extents.size() && extents[i].begin) {
      parameter.extent = {writeValue(region, extents[i].begin), writeValue(region, extents[i].end)};
      parameter.fillsExtent = extents[i].isFilled;
    }
  }
  return parameters;
}

} // namespace aclang::codegen
