#include "clang-ext/host/StridedUpdates.h"

#include <clang/AST/ASTContext.h>
#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/StmtOpenMP.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Module.h>

namespace aclang::frontend {
namespace {

using Component = clang::OMPClauseMappableExprCommon::MappableComponent;

bool mayHaveGaps(llvm::ArrayRef<Component> components) {
  int sections = 0;
  for (const Component &component : components)
    if (const auto *section =
            llvm::dyn_cast<clang::ArraySectionExpr>(component.getAssociatedExpression());
        section != nullptr && (++sections > 1 || section->getStride() != nullptr))
      return true;
  return false;
}

/// Builds arithmetic on sizes.
struct SizeBuilder {
  clang::ASTContext &context;
  clang::SourceLocation where;
  clang::QualType type = context.getSizeType();

  clang::Expr *number(uint64_t value) const {
    return clang::IntegerLiteral::Create(context, llvm::APInt(context.getTypeSize(type), value),
                                         type, where);
  }
  clang::Expr *converted(clang::Expr *value) const {
    return clang::ImplicitCastExpr::Create(context, type, clang::CK_IntegralCast, value, nullptr,
                                           clang::VK_PRValue, {});
  }
  clang::Expr *sizeOf(clang::QualType measured) const {
    return new (context) clang::UnaryExprOrTypeTraitExpr(
        clang::UETT_SizeOf, context.getTrivialTypeSourceInfo(measured, where), type, where, where);
  }
  clang::Expr *binary(clang::BinaryOperatorKind kind, clang::Expr *a, clang::Expr *b) const {
    return clang::BinaryOperator::Create(context, a, b, kind, type, clang::VK_PRValue,
                                         clang::OK_Ordinary, where, {});
  }
};

/// Clang rounds the length that a stride leaves down, and OpenMP rounds it up.
///
///   a[first : : stride]   =>   a[first : (size - first + stride - 1) / stride : stride]
void supplyLength(clang::ASTContext &context, clang::ArraySectionExpr &section) {
  clang::QualType whole = clang::ArraySectionExpr::getBaseOriginalType(section.getBase());
  const clang::ArrayType *array = context.getAsArrayType(whole);
  if (section.getLength() != nullptr || section.getStride() == nullptr || array == nullptr ||
      array->isIncompleteArrayType())
    return;
  SizeBuilder build{context, section.getColonLocFirst()};
  const auto *fixed = llvm::dyn_cast<clang::ConstantArrayType>(array);
  clang::Expr *rest = fixed != nullptr ? build.number(fixed->getZExtSize())
                                       : build.binary(clang::BO_Div, build.sizeOf(whole),
                                                      build.sizeOf(array->getElementType()));
  if (section.getLowerBound() != nullptr)
    rest = build.binary(clang::BO_Sub, rest, build.converted(section.getLowerBound()));
  clang::Expr *stride = build.converted(section.getStride());
  rest = build.binary(clang::BO_Sub, build.binary(clang::BO_Add, rest, stride), build.number(1));
  // The length has no public setter. It follows the base and the lower bound.
  *std::next(section.child_begin(), 2) = build.binary(clang::BO_Div, rest, stride);
}

struct Marker : clang::DynamicRecursiveASTVisitor {
  explicit Marker(clang::ASTContext &context) : context(context) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool VisitOMPTargetUpdateDirective(clang::OMPTargetUpdateDirective *directive) override {
    mark<clang::OMPToClause>(*directive);
    mark<clang::OMPFromClause>(*directive);
    return true;
  }

  template <class Clause> void mark(const clang::OMPExecutableDirective &directive) {
    for (const Clause *clause : directive.getClausesOfKind<Clause>()) {
      // In a template the mappers are not looked up yet, and the components cannot be listed.
      if (llvm::any_of(clause->mapperlists(), [](const clang::Expr *mapper) {
            return mapper != nullptr && !llvm::isa<clang::DeclRefExpr>(mapper);
          }))
        continue;
      for (const auto &[variable, components, mapper] : clause->component_lists())
        if (mayHaveGaps(components))
          for (const Component &each : components) {
            clang::Expr *part = each.getAssociatedExpression();
            const_cast<Component &>(each) = Component(part, each.getAssociatedDeclaration(), true);
            if (auto *section = llvm::dyn_cast<clang::ArraySectionExpr>(part);
                section != nullptr && !section->isInstantiationDependent())
              supplyLength(context, *section);
          }
    }
  }

  clang::ASTContext &context;
};

/// Zero unless the value is Clang's description of a section.
uint64_t dimensionsOf(const llvm::Value *value) {
  const auto *slot = llvm::dyn_cast<llvm::AllocaInst>(value);
  if (slot == nullptr || !slot->getAllocatedType()->isArrayTy())
    return 0;
  const auto *element =
      llvm::dyn_cast<llvm::StructType>(slot->getAllocatedType()->getArrayElementType());
  return element != nullptr && element->hasName() &&
                 element->getName().starts_with("struct.descriptor_dim")
             ? slot->getAllocatedType()->getArrayNumElements()
             : 0;
}

/// What was in the place that this store overwrites.
llvm::Value *overwrittenBy(llvm::StoreInst &store) {
  auto *place = llvm::dyn_cast<llvm::GetElementPtrInst>(store.getPointerOperand());
  if (place == nullptr)
    return nullptr;
  for (llvm::User *user : place->getPointerOperand()->users())
    if (auto *same = llvm::dyn_cast<llvm::Instruction>(user);
        same != nullptr && same != place && same->isIdenticalTo(place))
      for (llvm::User *use : same->users())
        if (auto *earlier = llvm::dyn_cast<llvm::StoreInst>(use);
            earlier != nullptr && earlier->getPointerOperand() == same)
          return earlier->getValueOperand();
  return nullptr;
}

} // namespace

void markStridedUpdates(clang::ASTContext &context) {
  // Most files never spell the word, and need no walk.
  if (context.Idents.find("update") != context.Idents.end())
    Marker(context).TraverseAST(context);
}

void completeStridedUpdates(llvm::Module &module) {
  if (module.getFunction("__tgt_target_data_update_mapper") == nullptr &&
      module.getFunction("__tgt_target_data_update_nowait_mapper") == nullptr)
    return;
  for (llvm::Function &function : module)
    for (llvm::Instruction &instruction : llvm::instructions(function)) {
      auto *store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
      uint64_t dimensions = store != nullptr ? dimensionsOf(store->getValueOperand()) : 0;
      llvm::Value *firstElement = dimensions > 0 ? overwrittenBy(*store) : nullptr;
      if (firstElement == nullptr)
        continue;
      llvm::IRBuilder<> builder(store);
      llvm::Type *pointer = builder.getPtrTy();
      llvm::FunctionCallee describe = module.getOrInsertFunction(
          "__oclrt_describe_section", pointer, pointer, pointer, builder.getInt64Ty());
      store->setOperand(0, builder.CreateCall(describe, {firstElement, store->getValueOperand(),
                                                         builder.getInt64(dimensions)}));
    }
}

} // namespace aclang::frontend
