#include "clang-ext/automatic/Lowering.h"

#include "clang-ext/ast/Walk.h"
#include "ir/Build.h"
#include "ir/Walk.h"

#include <clang/AST/StmtOpenMP.h>

namespace aclang::frontend::automatic {
namespace {

using Kind = Capture::Kind;

ir::Var bind(BodyLowering &body, const Capture &capture) {
  if (capture.kind == Kind::Length)
    return (body.arrayLengths[capture.array->getSizeExpr()] =
                ir::use(ir::makeVariable("length", ir::Type::int64())))
        ->variable;
  if (capture.kind == Kind::This)
    return (body.thisPointer = ir::use(ir::makeVariable("this", body.typeOf(capture.self))))
        ->variable;
  clang::QualType written = capture.variable->getType();
  ir::Type type = body.unit.type(written.getNonReferenceType(), capture.variable->getLocation());
  std::string name = capture.variable->getNameAsString();
  ir::Expr &binding = body.bindings[capture.variable];
  // The object may be larger than this type says.
  if (written->isVariableArrayType() || written->isReferenceType()) {
    ir::Var pointer = ir::makeVariable(name, ir::Type::pointer(type));
    binding = ir::deref(ir::use(pointer));
    return pointer;
  }
  binding = ir::use(ir::makeVariable(
      name, type, capture.kind == Kind::Value ? ir::Storage::Automatic : ir::Storage::Mapped));
  return binding->variable;
}

bool hasRuntimeSchedule(const clang::Stmt *stmt) {
  bool found = false;
  ast::walk(stmt, [&](const clang::Stmt &part) {
    const auto *directive = llvm::dyn_cast<clang::OMPExecutableDirective>(&part);
    const auto *clause =
        directive != nullptr ? directive->getSingleClause<clang::OMPScheduleClause>() : nullptr;
    found |= clause != nullptr && clause->getScheduleKind() == clang::OMPC_SCHEDULE_runtime;
  });
  return found;
}

} // namespace

std::vector<ir::Var> bindCaptures(BodyLowering &body, const std::vector<Capture> &captures) {
  std::vector<ir::Var> parameters;
  parameters.reserve(captures.size());
  for (const Capture &capture : captures)
    parameters.push_back(bind(body, capture));
  return parameters;
}

ir::Region lowerHostCode(BodyLowering &body, const clang::Stmt &stmt,
                         std::vector<ir::Var> parameters) {
  ir::Region region{.parameters = std::move(parameters),
                    .location = body.location = body.unit.location(stmt.getBeginLoc())};
  region.body = body.nested(&stmt);
  if (hasRuntimeSchedule(&stmt) &&
      ir::containsExpr(region.body, [](const ir::Expr &expr) { return expr->isTeamQuery(); }))
    throw ir::UserError({}, "it asks for its thread's number under 'schedule(runtime)'");
  return region;
}

} // namespace aclang::frontend::automatic
