// Indirect calls, which OpenCL lacks. Function pointers and virtual table pointers keep the values
// that they have on the host, and a call compares its pointer with every one that it could be.
#include "clang-ext/lower/BodyLowering.h"

#include "clang-ext/lower/CallTargets.h"
#include "ir/Build.h"

#include <clang/AST/Attr.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/VTableBuilder.h>
#include <clang/Basic/SourceManager.h>

namespace aclang::frontend {
namespace {

/// Builds a chain of tests. A target that a device cannot run is a failure only if it is reached,
/// because most of a file's functions and classes were never meant for the device.
class Alternatives {
public:
  Alternatives(BodyLowering &body, clang::QualType resultType, clang::SourceLocation where)
      : body(body) {
    if (!resultType->isVoidType() && !ModuleLowering::isPassedInMemory(resultType))
      result = body.declareStorage("result", resultType, where);
  }

  void add(const ir::Expr &test, const clang::FunctionDecl &target,
           const std::function<ir::Expr(BodyLowering &)> &call) {
    std::string name = target.getQualifiedNameAsString();
    bool isElsewhere = !target.hasBody() && target.getBuiltinID() == 0 &&
                       !body.context.getSourceManager().isInSystemHeader(target.getLocation());
    ir::Block code;
    try {
      if (isElsewhere && !target.getMostRecentDecl()->hasAttr<clang::OMPDeclareTargetDeclAttr>())
        throw ir::UserError({}, "it is in another file, and is not 'declare target'");
      // A failure must leave no half-finished scope behind in the caller.
      BodyLowering arm(body.unit);
      arm.location = body.location;
      code = arm.collect([&] {
        if (ir::Expr returned = call(arm); result)
          arm.emit(ir::Assign{result, ir::cast(result->type, returned)});
      });
    } catch (const ir::UserError &error) {
      code = {ir::Stmt(
          ir::Fail{concat("this call reaches '", name, "', which cannot run on a device: ",
                          error.location ? error.location.str() + ": " : "", error.message)},
          body.location)};
    }
    arms.push_back({test, std::move(code)});
  }

  ir::Expr finish(const char *otherwise) {
    ir::Block chain = {ir::Stmt(ir::Fail{otherwise}, body.location)};
    for (ir::If &arm : llvm::reverse(arms)) {
      arm.otherwise = std::move(chain);
      chain = {ir::Stmt(std::move(arm), body.location)};
    }
    body.emit(std::move(chain));
    return result;
  }

  bool isEmpty() const { return arms.empty(); }

private:
  BodyLowering &body;
  ir::Expr result;
  std::vector<ir::If> arms;
};

/// The value of each virtual table pointer of a class, by its offset in the object.
std::map<int64_t, ir::Expr> tablePointers(ModuleLowering &unit, const clang::CXXRecordDecl &type) {
  const clang::VTableLayout &layout =
      llvm::cast<clang::ItaniumVTableContext>(unit.context.getVTableContext())
          ->getVTableLayout(&type);
  std::map<int64_t, ir::Expr> pointers;
  for (const auto &[part, point] : layout.getAddressPoints()) {
    size_t entry = layout.getVTableOffset(point.VTableIndex) + point.AddressPointIndex;
    pointers[part.getBaseOffset().getQuantity()] =
        ir::plus(unit.hostAddress(type), static_cast<int64_t>(entry * sizeof(uint64_t)));
  }
  return pointers;
}

struct Part {
  const clang::CXXRecordDecl *type;
  int64_t offset;
};

/// Visits each way from the last class of the path down to `base`.
void forEachPath(std::vector<Part> &path, const clang::CXXRecordDecl &base,
                 const std::function<void()> &visit) {
  auto [type, offset] = path.back();
  if (type->getCanonicalDecl() == base.getCanonicalDecl())
    return visit();
  for (const clang::CXXBaseSpecifier &specifier : type->bases()) {
    const clang::CXXRecordDecl *next = specifier.getType()->getAsCXXRecordDecl();
    path.push_back(
        {next,
         offset +
             base.getASTContext().getASTRecordLayout(type).getBaseClassOffset(next).getQuantity()});
    forEachPath(path, base, visit);
    path.pop_back();
  }
}

} // namespace

ir::Expr BodyLowering::callThroughPointer(const ir::Expr &pointer, const clang::CallExpr &expr,
                                          const std::vector<ir::Expr> &arguments) {
  clang::QualType type = expr.getCallee()->getType()->getPointeeType();
  clang::SourceLocation where = expr.getExprLoc();
  ir::Expr called = save("called", pointer);
  Alternatives alternatives(*this, type->castAs<clang::FunctionType>()->getReturnType(), where);
  for (const clang::FunctionDecl *target : unit.callTargets().functions) {
    clang::QualType own = target->getMostRecentDecl()->getType();
    if (context.getLangOpts().CPlusPlus
            ? context.hasSameFunctionTypeIgnoringExceptionSpec(own, type)
            : context.typesAreCompatible(own, type))
      alternatives.add(ir::eq(called, unit.hostAddress(*target)), *target,
                       [&](BodyLowering &arm) { return arm.invoke(*target, arguments, where); });
  }
  if (alternatives.isEmpty())
    unit.fail(where, "this file declares no function that this pointer could lead to on a device; "
                     "declare them here, with '#pragma omp declare target'");
  return alternatives.finish("this pointer leads to a function that is not on the device; declare "
                             "it in this file, with '#pragma omp declare target'");
}

ir::Expr BodyLowering::callThroughMember(const clang::BinaryOperator &access,
                                         const clang::CallExpr &expr, const ir::Expr &storage) {
  clang::QualType type = access.getRHS()->getType()->getPointeeType();
  clang::SourceLocation where = expr.getExprLoc();
  ir::Expr object =
      save("object", access.getOpcode() == clang::BO_PtrMemI ? value(access.getLHS())
                                                             : address(access.getLHS()));
  ir::Expr called = save("called", value(access.getRHS()));
  std::vector<ir::Expr> arguments;
  if (storage)
    arguments.push_back(ir::addressOf(storage));
  arguments.push_back(
      ir::advance(ir::cast(ir::Type::pointer(ir::Type::byte()), object), ir::member(called, 1)));
  for (const clang::Expr *given : expr.arguments())
    arguments.push_back(argument(given));
  Alternatives alternatives(*this, type->castAs<clang::FunctionType>()->getReturnType(), where);
  for (const clang::CXXMethodDecl *target : unit.callTargets().methods)
    if (context.hasSameFunctionTypeIgnoringExceptionSpec(target->getMostRecentDecl()->getType(),
                                                         type))
      alternatives.add(ir::eq(ir::member(called, 0), unit.hostAddress(*target)), *target,
                       [&](BodyLowering &arm) { return arm.invoke(*target, arguments, where); });
  if (alternatives.isEmpty())
    unit.fail(where, "this file takes the address of no member function that this pointer could "
                     "lead to on a device; it cannot be a virtual one");
  return alternatives.finish("this pointer leads to a member function that is virtual, or whose "
                             "address this file does not take");
}

ir::Expr BodyLowering::callVirtual(const clang::CXXMethodDecl &method, const ir::Expr &object,
                                   clang::SourceLocation where, const Invoker &invoker) {
  ir::Expr pointer = save("object", object);
  ir::Expr table = save("table", partAt(ir::deref(pointer), 0, context.UnsignedLongTy));
  Alternatives alternatives(*this, method.getReturnType(), where);
  for (const clang::CXXRecordDecl *type : unit.callTargets().classes) {
    if (type->getNumVBases() > 0)
      continue;
    std::vector<Part> path = {{type, 0}};
    forEachPath(path, *method.getParent(), [&] {
      const clang::CXXMethodDecl *own = nullptr;
      auto holder = llvm::find_if(path, [&](const Part &part) {
        return (own = method.getCorrespondingMethodDeclaredInClass(part.type)) != nullptr;
      });
      if (own->isPureVirtual())
        return;
      int64_t offset = path.back().offset;
      alternatives.add(
          ir::eq(table, tablePointers(unit, *type).at(offset)), *own, [&](BodyLowering &arm) {
            const clang::CXXRecordDecl *given = own->getReturnType()->getPointeeCXXRecordDecl();
            std::vector<Part> toWanted = {{given, 0}};
            if (given != nullptr && given != method.getReturnType()->getPointeeCXXRecordDecl())
              forEachPath(toWanted, *method.getReturnType()->getPointeeCXXRecordDecl(), [&] {
                if (toWanted.back().offset != 0)
                  unit.fail(own->getLocation(), "its covariant result is not its first base class");
              });
            ir::Expr self = arm.partAt(ir::deref(pointer), holder->offset - offset,
                                       context.getCanonicalTagType(holder->type));
            return invoker(arm, *own, ir::addressOf(self));
          });
    });
  }
  return alternatives.finish("this object's class is not known on the device; define the class in "
                             "this file or its headers, without virtual bases");
}

void BodyLowering::setDynamicType(const ir::Expr &object, const clang::CXXRecordDecl &type) {
  if (type.isDynamicClass())
    for (const auto &[offset, pointer] : tablePointers(unit, type))
      emit(ir::Assign{partAt(object, offset, context.UnsignedLongTy), pointer});
}

} // namespace aclang::frontend
