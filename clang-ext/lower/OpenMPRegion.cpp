// A `target` construct as a region, with the parameters that Clang's host code passes.
#include "clang-ext/lower/BodyLowering.h"

#include "clang-ext/lower/LoopNest.h"
#include "ir/Build.h"

#include <clang/AST/Attr.h>
#include <clang/AST/DeclOpenMP.h>
#include <clang/AST/StmtOpenMP.h>
#include <clang/Basic/SourceManager.h>

namespace aclang::frontend {
namespace {

/// Makes the parameter through which the host passes a capture.
ir::Var bindCapture(BodyLowering &body, const clang::CapturedStmt::Capture &capture,
                    const clang::FieldDecl &field, bool isByReference) {
  clang::SourceLocation where = capture.getLocation();
  if (capture.capturesVariableArrayType()) {
    ir::Var length = ir::makeVariable("length", ir::Type::int64());
    body.arrayLengths[field.getCapturedVLAType()->getSizeExpr()] = ir::use(length);
    return length;
  }
  if (capture.capturesThis()) {
    body.thisPointer = ir::use(ir::makeVariable("this", body.unit.type(field.getType(), where)));
    return body.thisPointer->variable;
  }
  const clang::VarDecl *variable = capture.getCapturedVar();
  clang::QualType written = field.getType().getNonReferenceType();
  ir::Type type = body.unit.type(written, where);
  std::string name = variable->getNameAsString();
  ir::Expr &binding = body.bindings[variable->getCanonicalDecl()];
  if (written->isVariableArrayType()) {
    ir::Var pointer = ir::makeVariable(name, ir::Type::pointer(type));
    binding = ir::deref(ir::use(pointer));
    return pointer;
  }
  binding = ir::use(
      ir::makeVariable(name, type, isByReference ? ir::Storage::Mapped : ir::Storage::Automatic));
  return binding->variable;
}

/// An inner `firstprivate` makes Clang pass a `declare target` variable by value, though the region
/// must use the device's copy.
bool isDevicesOwn(const clang::CapturedStmt::Capture &capture,
                  const clang::OMPExecutableDirective &target) {
  if (!capture.capturesVariableByCopy() ||
      !clang::OMPDeclareTargetDeclAttr::isDeclareTargetDeclaration(capture.getCapturedVar()))
    return false;
  return llvm::none_of(target.clauses(), [&](const clang::OMPClause *clause) {
    return !clause->isImplicit() &&
           llvm::isa<clang::OMPFirstprivateClause, clang::OMPIsDevicePtrClause,
                     clang::OMPMapClause>(clause) &&
           llvm::any_of(clause->children(), [&](const clang::Stmt *item) {
             return refersTo(item, capture.getCapturedVar()->getCanonicalDecl());
           });
  });
}

/// An inner `firstprivate` also makes Clang capture a global that the device reaches through a
/// pointer. If that is mapped, the host code does not pass it after all.
bool isMappedButNotPassed(const clang::CapturedStmt::Capture &capture,
                          const clang::OMPExecutableDirective &target, bool sharesHostMemory) {
  using Attribute = clang::OMPDeclareTargetDeclAttr;
  if (!capture.capturesVariable() && !capture.capturesVariableByCopy())
    return false;
  const clang::VarDecl *variable = capture.getCapturedVar()->getCanonicalDecl();
  std::optional<Attribute::MapTypeTy> kind = Attribute::isDeclareTargetDeclaration(variable);
  return kind && (kind == Attribute::MT_Link || sharesHostMemory) &&
         llvm::any_of(target.getClausesOfKind<clang::OMPMapClause>(), [&](const auto *clause) {
           return llvm::is_contained(clause->all_decls(), variable);
         });
}

struct Capture {
  /// The same in both parses.
  std::string key;
  const clang::CapturedStmt::Capture *capture;
  const clang::FieldDecl *field;
};

std::vector<Capture> capturesOf(const clang::OMPExecutableDirective &target) {
  const clang::CapturedStmt *captured = target.getCapturedStmt(llvm::omp::OMPD_target);
  const clang::SourceManager &sources =
      captured->getCapturedDecl()->getASTContext().getSourceManager();
  std::vector<Capture> captures;
  for (auto [capture, field] :
       llvm::zip(captured->captures(), captured->getCapturedRecordDecl()->fields())) {
    std::string name = capture.capturesThis() ? "this" : "";
    clang::SourceLocation where;
    if (capture.capturesVariableArrayType()) {
      where = field->getCapturedVLAType()->getSizeExpr()->getExprLoc();
    } else if (!capture.capturesThis()) {
      name = capture.getCapturedVar()->getName();
      where = capture.getCapturedVar()->getLocation();
    }
    clang::PresumedLoc place = sources.getPresumedLoc(where);
    captures.push_back(
        {place.isValid() ? concat(name, ":", place.getLine(), ":", place.getColumn()) : name,
         &capture, field});
  }
  return captures;
}

} // namespace

/// A `metadirective` can make the two parses capture different variables, or in another order.
ir::Region lowerTargetRegion(BodyLowering &body, const clang::OMPExecutableDirective &target,
                             const clang::OMPExecutableDirective &onHost) {
  ir::Region region;
  region.location = body.unit.location(target.getBeginLoc());
  std::vector<Capture> own = capturesOf(target);
  for (const Capture &passed : capturesOf(onHost)) {
    auto found = std::ranges::find(own, passed.key, &Capture::key);
    if (!isMappedButNotPassed(*passed.capture, onHost, body.unit.sharesHostMemory))
      region.parameters.push_back(found == own.end() || isDevicesOwn(*found->capture, target)
                                      ? ir::makeVariable("unused", ir::Type::int64())
                                      : bindCapture(body, *found->capture, *found->field,
                                                    passed.capture->capturesVariable()));
    if (found != own.end())
      own.erase(found);
  }
  for (const Capture &missing : own)
    if (missing.capture->capturesVariable() || missing.capture->capturesVariableByCopy())
      if (const clang::VarDecl *variable = missing.capture->getCapturedVar();
          !llvm::isa<clang::OMPCapturedExprDecl>(variable))
        body.unit.fail(
            missing.capture->getLocation(),
            concat("only the device's version of this region uses '", variable->getNameAsString(),
                   "', so the host does not pass it; name it elsewhere in the region too"));
  region.body = body.collect([&] { lowerConstruct(body, target); });
  return region;
}

} // namespace aclang::frontend
