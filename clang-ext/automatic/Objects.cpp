#include "clang-ext/automatic/Objects.h"

#include "clang-ext/host/HostModule.h"

#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/EscapeEnumerator.h>
#include <llvm/Transforms/Utils/ModuleUtils.h>

namespace aclang::frontend::automatic {
namespace {

using image::automatic::Origin;
using llvm::dyn_cast;

/// Smaller structs are copied at each launch.
constexpr uint64_t largeStruct = 256;
/// Beside the image's own registration.
constexpr int earliestPriority = 100;

llvm::Value *wordFor(llvm::IRBuilderBase &builder, Origin origin) {
  return builder.getInt64(static_cast<uint64_t>(origin));
}

/// Clang gives an array that ends in zeros the type of a packed struct.
bool isWorthKeeping(llvm::Type *type, const llvm::DataLayout &layout) {
  const auto *record = dyn_cast<llvm::StructType>(type);
  return type->isArrayTy() ||
         (record != nullptr && record->isSized() &&
          (record->isPacked() || layout.getTypeAllocSize(type) >= largeStruct));
}

bool isAnnounced(const llvm::GlobalVariable &global) {
  return global.isStrongDefinitionForLinker() && !global.isThreadLocal() && !global.hasSection() &&
         !global.hasPrivateLinkage() && !global.hasComdat() && global.getAddressSpace() == 0 &&
         !global.getName().starts_with("llvm.") && !global.getName().starts_with("_ZT") &&
         isWorthKeeping(global.getValueType(), global.getDataLayout());
}

/// With a byte after it, a pointer past its end cannot be the start of another object.
llvm::GlobalVariable &padded(llvm::GlobalVariable &global) {
  llvm::Constant *contents = llvm::ConstantStruct::getAnon(
      {global.getInitializer(),
       llvm::Constant::getNullValue(llvm::Type::getInt8Ty(global.getContext()))});
  auto *longer =
      new llvm::GlobalVariable(*global.getParent(), contents->getType(), global.isConstant(),
                               global.getLinkage(), contents, "", &global);
  longer->copyAttributesFrom(&global);
  longer->setAlignment(global.getDataLayout().getPreferredAlign(&global));
  longer->copyMetadata(&global, 0);
  longer->takeName(&global);
  global.replaceAllUsesWith(longer);
  global.eraseFromParent();
  return *longer;
}

bool mayGoDown(const llvm::GetElementPtrInst &move) {
  return llvm::any_of(move.indices(), [&](const llvm::Use &index) {
    return !llvm::isKnownNonNegative(index, llvm::SimplifyQuery(move.getDataLayout(), &move));
  });
}

bool isKept(const llvm::Instruction &pointer, int depth = 0) {
  constexpr int deepest = 4;
  return llvm::any_of(pointer.users(), [&](const llvm::User *user) {
    if (const auto *store = dyn_cast<llvm::StoreInst>(user))
      return store->getValueOperand() == &pointer;
    if (llvm::isa<llvm::GetElementPtrInst, llvm::PHINode, llvm::SelectInst>(user))
      return depth < deepest && isKept(*llvm::cast<llvm::Instruction>(user), depth + 1);
    return llvm::isa<llvm::CallBase, llvm::ReturnInst, llvm::InsertValueInst>(user) &&
           !llvm::isa<llvm::IntrinsicInst>(user);
  });
}

llvm::Constant *edgeOfCode(llvm::Module &module, const char *prefix) {
  llvm::GlobalVariable *edge =
      module.getOrInsertGlobal(prefix + std::string(image::automatic::codeSection),
                               llvm::Type::getInt8Ty(module.getContext()));
  edge->setLinkage(llvm::GlobalValue::ExternalWeakLinkage);
  edge->setVisibility(llvm::GlobalValue::HiddenVisibility);
  return edge;
}

} // namespace

bool mayChangeOnDevice(const llvm::GlobalVariable &global) {
  if (global.isConstant() || global.isThreadLocal())
    return false;
  return global.isStrongDefinitionForLinker() ? isAnnounced(global)
                                              : !global.getValueType()->isSingleValueType();
}

void announceGlobals(llvm::Module &module) {
  std::vector<llvm::GlobalVariable *> globals;
  for (llvm::GlobalVariable &global : module.globals())
    if (isAnnounced(global))
      globals.push_back(&global);
  llvm::IRBuilder<> atStart(module.getContext());
  llvm::IRBuilder<> atEnd(module.getContext());
  llvm::appendToGlobalCtors(module, startFunction(module, atStart, "aclang.track"),
                            earliestPriority);
  llvm::appendToGlobalDtors(module, startFunction(module, atEnd, "aclang.untrack"),
                            earliestPriority);
  llvm::Constant *code = edgeOfCode(module, "__start_");
  callHook(atStart, "__oclrt_auto_load", {code, edgeOfCode(module, "__stop_")});
  for (llvm::GlobalVariable *global : globals) {
    uint64_t size = module.getDataLayout().getTypeAllocSize(global->getValueType());
    llvm::GlobalVariable &longer = padded(*global);
    llvm::Value *origin = wordFor(atStart, longer.isConstant() ? Origin::Constant : Origin::Global);
    callHook(atStart, "__oclrt_auto_add", {&longer, atStart.getInt64(size), origin});
    callHook(atEnd, "__oclrt_auto_remove", {&longer, origin});
  }
  callHook(atEnd, "__oclrt_auto_unload", {code});
  atStart.CreateRetVoid();
  atEnd.CreateRetVoid();
}

std::vector<llvm::AllocaInst *> findStackArrays(llvm::Function &function) {
  std::vector<llvm::AllocaInst *> arrays;
  if (function.isPresplitCoroutine())
    return arrays;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *storage = dyn_cast<llvm::AllocaInst>(&instruction);
        storage != nullptr && !storage->getAllocatedType()->isScalableTy() &&
        (storage->isArrayAllocation() ||
         isWorthKeeping(storage->getAllocatedType(), function.getDataLayout())) &&
        llvm::PointerMayBeCaptured(storage, true))
      arrays.push_back(storage);
  return arrays;
}

void announceStackArrays(llvm::Function &function, llvm::ArrayRef<llvm::AllocaInst *> arrays) {
  llvm::IRBuilder<> builder(function.getContext());
  llvm::BasicBlock::iterator afterFixed = function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
  std::vector<llvm::AllocaInst *> fixed;
  llvm::Value *entryTop = nullptr;
  for (llvm::AllocaInst *array : arrays) {
    // Its place must not be given to another variable while the runtime knows it.
    for (llvm::User *user : llvm::make_early_inc_range(array->users()))
      if (auto *marker = dyn_cast<llvm::LifetimeIntrinsic>(user)) {
        if (marker->getIterator() == afterFixed)
          ++afterFixed;
        marker->eraseFromParent();
      }
    builder.SetInsertPoint(array);
    llvm::Value *count = builder.CreateZExtOrTrunc(array->getArraySize(), builder.getInt64Ty());
    llvm::Value *size = builder.CreateMul(
        count,
        builder.getInt64(function.getDataLayout().getTypeAllocSize(array->getAllocatedType())));
    array->setAllocatedType(builder.getInt8Ty());
    array->setOperand(0, builder.CreateAdd(size, builder.getInt64(1)));
    bool isFixed = array->isStaticAlloca();
    if (isFixed)
      fixed.push_back(array);
    builder.SetInsertPoint(isFixed && array->comesBefore(&*afterFixed) ? &*afterFixed
                                                                       : array->getNextNode());
    callHook(builder, "__oclrt_auto_add", {array, size, wordFor(builder, Origin::Stack)});
    if (!isFixed && entryTop == nullptr) {
      builder.SetInsertPoint(function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      entryTop = builder.CreateStackSave();
    }
  }
  if (arrays.empty())
    return;
  for (llvm::Instruction &instruction : llvm::instructions(function)) {
    if (auto *pad = dyn_cast<llvm::LandingPadInst>(&instruction))
      pad->setCleanup(true);
    const auto *restore = dyn_cast<llvm::IntrinsicInst>(&instruction);
    if (entryTop == nullptr || restore == nullptr ||
        restore->getIntrinsicID() != llvm::Intrinsic::stackrestore)
      continue;
    builder.SetInsertPoint(&instruction);
    callHook(builder, "__oclrt_auto_pop", {restore->getArgOperand(0)});
  }
  llvm::EscapeEnumerator exits(function);
  while (llvm::IRBuilder<> *atExit = exits.Next()) {
    if (entryTop != nullptr)
      callHook(*atExit, "__oclrt_auto_pop", {entryTop});
    for (llvm::AllocaInst *array : fixed)
      callHook(*atExit, "__oclrt_auto_remove", {array, wordFor(*atExit, Origin::Stack)});
  }
}

void announceOffsetPointers(llvm::Function &function) {
  std::vector<llvm::GetElementPtrInst *> moves;
  for (llvm::Instruction &instruction : llvm::instructions(function))
    if (auto *move = dyn_cast<llvm::GetElementPtrInst>(&instruction);
        move != nullptr && move->getType()->isPointerTy() && mayGoDown(*move) && isKept(*move))
      moves.push_back(move);
  for (llvm::GetElementPtrInst *move : moves) {
    // Outside its object, the result would be poison.
    move->setNoWrapFlags(llvm::GEPNoWrapFlags::none());
    llvm::Value *base = move->getPointerOperand();
    while (auto *earlier = dyn_cast<llvm::GEPOperator>(base))
      base = earlier->getPointerOperand();
    llvm::IRBuilder<> builder(move->getNextNode());
    llvm::Value *isBelow = builder.CreateICmpULT(move, base);
    builder.SetInsertPoint(
        llvm::SplitBlockAndInsertIfThen(isBelow, builder.GetInsertPoint(), false));
    callHook(builder, "__oclrt_auto_offset", {base, move});
  }
}

void announceHeapCall(llvm::CallBase &call, const HeapCall &heap) {
  llvm::IRBuilder<> builder(&call);
  if (heap.frees)
    callHook(builder, "__oclrt_auto_remove",
             {call.getArgOperand(0), wordFor(builder, heap.origin)});
  if (heap.size.empty() || call.isMustTailCall())
    return;
  if (auto *invoke = dyn_cast<llvm::InvokeInst>(&call)) {
    llvm::SplitCriticalEdge(invoke, 0);
    builder.SetInsertPoint(invoke->getNormalDest()->getFirstInsertionPt());
  } else {
    builder.SetInsertPoint(call.getNextNode());
  }
  llvm::Value *size = builder.getInt64(1);
  for (unsigned position : heap.size)
    size = builder.CreateMul(
        size, builder.CreateZExtOrTrunc(call.getArgOperand(position), size->getType()));
  llvm::Value *block = &call;
  if (heap.isIndirect)
    block = builder.CreateSelect(builder.CreateIsNull(&call),
                                 builder.CreateLoad(builder.getPtrTy(), call.getArgOperand(0)),
                                 llvm::ConstantPointerNull::get(builder.getPtrTy()));
  callHook(builder, "__oclrt_auto_add", {block, size, wordFor(builder, heap.origin)});
}

} // namespace aclang::frontend::automatic
