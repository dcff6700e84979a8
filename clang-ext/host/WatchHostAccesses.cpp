#include "clang-ext/host/WatchHostAccesses.h"

#include "clang-ext/host/Callees.h"
#include "image/Checks.h"

#include <llvm/ADT/SetVector.h>
#include <llvm/ADT/StringMap.h>
#include <llvm/Analysis/CaptureTracking.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

namespace aclang::frontend {
namespace {

using namespace image::checks;
using llvm::dyn_cast;
using llvm::Instruction;
using llvm::Value;

/// Storing a bit-field loads its neighbours, and puts them back unseen.
bool isPutBack(const llvm::LoadInst &load) {
  auto onlyUser = [](const Value *value, unsigned opcode) -> const Instruction * {
    const auto *user = value->hasOneUse() ? dyn_cast<Instruction>(value->user_back()) : nullptr;
    return user != nullptr && user->getOpcode() == opcode ? user : nullptr;
  };
  const Instruction *cleared = onlyUser(&load, Instruction::And);
  const Instruction *set = cleared != nullptr ? onlyUser(cleared, Instruction::Or) : nullptr;
  const Instruction *store = set != nullptr ? onlyUser(set, Instruction::Store) : nullptr;
  return store != nullptr && llvm::isa<llvm::ConstantInt>(cleared->getOperand(1)) &&
         store->getOperand(1) == load.getPointerOperand();
}

class Watcher {
public:
  explicit Watcher(llvm::Module &module) : module(module), builder(module.getContext()) {}

  void watch(llvm::Function &function) {
    std::vector<Instruction *> instructions;
    escaping.clear();
    for (Instruction &instruction : llvm::instructions(function)) {
      instructions.push_back(&instruction);
      if (auto *local = dyn_cast<llvm::AllocaInst>(&instruction);
          local != nullptr && llvm::PointerMayBeCaptured(local, true))
        escaping.insert(local);
    }
    // Splitting the entry block would make the later variables' sizes dynamic.
    Instruction *start = &*function.getEntryBlock().getFirstNonPHIOrDbgOrAlloca();
    for (Instruction &instruction : llvm::make_early_inc_range(function.getEntryBlock()))
      if (auto *local = dyn_cast<llvm::AllocaInst>(&instruction);
          local != nullptr && local->isStaticAlloca() && start->comesBefore(local))
        local->moveBefore(start->getIterator());
    for (Instruction *instruction : instructions)
      watch(*instruction);
  }

private:
  bool mayBeMapped(const Value *pointer) const {
    if (!pointer->getType()->isPointerTy() || pointer->getType()->getPointerAddressSpace() != 0)
      return false;
    const Value *object = llvm::getUnderlyingObject(pointer);
    if (const auto *local = dyn_cast<llvm::AllocaInst>(object))
      return escaping.contains(const_cast<llvm::AllocaInst *>(local));
    const auto *global = dyn_cast<llvm::GlobalVariable>(object);
    return global != nullptr ? !global->isConstant() : !llvm::isa<llvm::Constant>(object);
  }

  Value *sizeOf(llvm::Type *type) {
    return builder.getInt64(module.getDataLayout().getTypeStoreSize(type).getKnownMinValue());
  }

  void watch(Instruction &at) {
    auto *call = dyn_cast<llvm::CallBase>(&at);
    if (auto *load = dyn_cast<llvm::LoadInst>(&at))
      watchLoad(*load);
    else if (auto *store = dyn_cast<llvm::StoreInst>(&at))
      access(at, store->getPointerOperand(), sizeOf(store->getAccessType()), InWrites);
    else if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(at))
      access(at, at.getOperand(0), sizeOf(at.getAccessType()), InWrites);
    else if (auto *fill = dyn_cast<llvm::MemIntrinsic>(&at))
      watchFill(*fill);
    else if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::lifetime_end)
      endLife(at, call->getArgOperand(call->arg_size() - 1));
    else if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::stackrestore)
      endVariableLengthArrays(*call);
    else if (call != nullptr && !llvm::isa<llvm::IntrinsicInst>(call))
      watchCall(*call);
    else if (llvm::isa<llvm::ReturnInst, llvm::ResumeInst>(at) &&
             at.getParent()->getTerminatingMustTailCall() == nullptr)
      for (llvm::AllocaInst *local : escaping)
        if (local->isStaticAlloca() &&
            llvm::none_of(local->users(), llvm::IsaPred<llvm::LifetimeIntrinsic>))
          endLife(at, local);
  }

  /// A struct that is passed in registers is loaded as words, whatever its members are.
  void watchLoad(llvm::LoadInst &load) {
    const auto *part = dyn_cast<llvm::GEPOperator>(load.getPointerOperand());
    const auto *words =
        part != nullptr ? dyn_cast<llvm::StructType>(part->getSourceElementType()) : nullptr;
    bool isWord = (words != nullptr && words->isLiteral()) ||
                  load.getAlign() < module.getDataLayout().getABITypeAlign(load.getType());
    if (!isPutBack(load) && (!isWord || !llvm::all_of(load.users(), llvm::IsaPred<llvm::CallBase>)))
      access(load, load.getPointerOperand(), sizeOf(load.getType()), InReads);
  }

  /// A copy of a struct takes along members that the program may never look at.
  void watchFill(llvm::MemIntrinsic &fill) {
    constexpr uint64_t largestStruct = 256;
    const auto *length = dyn_cast<llvm::ConstantInt>(fill.getLength());
    if (auto *copy = dyn_cast<llvm::MemTransferInst>(&fill);
        copy != nullptr && (length == nullptr || length->getZExtValue() > largestStruct))
      access(fill, copy->getRawSource(), fill.getLength(), InReads, true);
    access(fill, fill.getRawDest(), fill.getLength(), InWrites, true);
  }

  void watchCall(llvm::CallBase &call) {
    const llvm::Function *callee = call.getCalledFunction();
    llvm::StringRef name = callee != nullptr ? callee->getName() : "";
    if ((callee != nullptr && Callees::isTracked(*callee)) || name.starts_with("__tgt_") ||
        name.starts_with("__oclrt_") || name.starts_with("acc_") || name.starts_with("omp_target"))
      return;
    if (std::optional<HeapCall> heap = Callees::heapCallOf(call); heap && heap->frees)
      return use(call, call.getArgOperand(0), Use::Frees);
    if (call.isIndirectCall() && call.arg_size() == 1 && mayBeMapped(call.getArgOperand(0)))
      watchIndirectFree(call);
    if (Callees::eventOf(call) == image::automatic::Event::StartsThreads &&
        name != "__kmpc_fork_teams") {
      builder.SetInsertPoint(&call);
      callHook(builder, "__oclrt_check_thread", {});
    }
    if (name == "munmap" && call.arg_size() == 2)
      return use(call, call.getArgOperand(0), Use::Frees, call.getArgOperand(1));
    if (name == "fwrite" && call.arg_size() == 4) {
      builder.SetInsertPoint(&call);
      return access(call, call.getArgOperand(0),
                    builder.CreateMul(wide(call.getArgOperand(1)), wide(call.getArgOperand(2))),
                    InReads, true);
    }
    if (Reach reach = Callees::reachOf(call); reach > Reach::ReadsArguments)
      for (Value *argument : call.args())
        use(call, argument, reach == Reach::Anything ? Use::HandsOn : Use::Overwrites);
  }

  /// As the deleter of a `unique_ptr` is called.
  void watchIndirectFree(llvm::CallBase &call) {
    builder.SetInsertPoint(&call);
    Value *free =
        module.getOrInsertFunction("free", builder.getVoidTy(), builder.getPtrTy()).getCallee();
    rarely(builder.CreateICmpEQ(call.getCalledOperand(), free), call);
    use(*builder.GetInsertPoint(), call.getArgOperand(0), Use::Frees);
  }

  void endLife(Instruction &at, Value *pointer) {
    auto *local = dyn_cast<llvm::AllocaInst>(pointer);
    if (local != nullptr && escaping.contains(local) && local->isStaticAlloca())
      use(at, local, Use::Frees,
          builder.getInt64(*local->getAllocationSize(module.getDataLayout())));
  }

  void endVariableLengthArrays(llvm::CallBase &restore) {
    builder.SetInsertPoint(&restore);
    Value *top = builder.CreateStackSave();
    use(restore, top, Use::Frees,
        builder.CreatePtrDiff(builder.getInt8Ty(), restore.getArgOperand(0), top));
  }

  Value *wide(Value *number) { return builder.CreateZExtOrTrunc(number, builder.getInt64Ty()); }

  Value *loadFlags(Value *address) {
    llvm::LoadInst *flags = builder.CreateLoad(builder.getInt8Ty(), address);
    flags->setAtomic(llvm::AtomicOrdering::Monotonic);
    return flags;
  }

  Value *global(llvm::StringRef name) {
    return module.getOrInsertGlobal(name, llvm::ArrayType::get(builder.getInt8Ty(), 0));
  }

  /// What the builder makes next runs before `at`, if any flag is set.
  void rarely(Value *flags, Instruction &at) {
    builder.SetInsertPoint(llvm::SplitBlockAndInsertIfThen(
        builder.CreateIsNotNull(flags), at.getIterator(), false,
        llvm::MDBuilder(module.getContext()).createUnlikelyBranchWeights()));
  }

  void use(Instruction &at, Value *pointer, Use kind, Value *size = nullptr) {
    if (!mayBeMapped(pointer))
      return;
    builder.SetInsertPoint(&at);
    rarely(loadFlags(global("__oclrt_check_watching")), at);
    callHook(builder, "__oclrt_check_use",
             {pointer, size != nullptr ? wide(size) : builder.getInt64(0),
              builder.getInt64(static_cast<uint64_t>(kind))});
  }

  void access(Instruction &at, Value *pointer, Value *size, Interest kind, bool isLong = false) {
    if (!mayBeMapped(pointer))
      return;
    builder.SetInsertPoint(&at);
    if (isLong) {
      rarely(loadFlags(global("__oclrt_check_watching")), at);
    } else {
      Value *page = builder.CreateUDiv(builder.CreatePtrToInt(pointer, builder.getInt64Ty()),
                                       builder.getInt64(pageBytes));
      Value *slot = builder.CreatePtrAdd(global("__oclrt_check_pages"),
                                         builder.CreateAnd(page, pageSlots - 1));
      rarely(builder.CreateAnd(loadFlags(slot), kind), at);
    }
    if (kind == InWrites)
      return void(callHook(builder, "__oclrt_check_write", {pointer, wide(size)}));
    const llvm::DILocation *where = at.getDebugLoc();
    llvm::Constant *&file = files[where != nullptr ? where->getFilename() : ""];
    if (file == nullptr)
      file = builder.CreateGlobalString(where != nullptr ? where->getFilename() : "");
    callHook(
        builder, "__oclrt_check_read",
        {pointer, wide(size), file, builder.getInt64(where != nullptr ? where->getLine() : 0)});
  }

  llvm::Module &module;
  llvm::IRBuilder<> builder;
  llvm::SetVector<llvm::AllocaInst *> escaping;
  llvm::StringMap<llvm::Constant *> files;
};

} // namespace

void watchHostAccesses(llvm::Module &module) {
  Watcher watcher(module);
  for (llvm::Function &function : module)
    if (Callees::isTracked(function) && !function.isPresplitCoroutine())
      watcher.watch(function);
}

} // namespace aclang::frontend
