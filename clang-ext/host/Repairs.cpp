#include "clang-ext/host/Repairs.h"

#include "clang-ext/host/HostModule.h"

#include <clang/AST/Decl.h>
#include <clang/Basic/Diagnostic.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Frontend/OpenMP/OMPConstants.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

namespace aclang::frontend {
namespace {

/// Under `target data if(c)`, a `?:` in a section opens new blocks, but the code that should go on
/// in the last of them lands after the end of the first.
void moveStrayCode(llvm::BasicBlock &block) {
  auto end = llvm::find_if(block, [](llvm::Instruction &each) { return each.isTerminator(); });
  if (end == block.end() || &*end == &block.back())
    return;
  llvm::SetVector<llvm::BasicBlock *> reached;
  reached.insert_range(llvm::successors(&*end));
  for (size_t i = 0; i < reached.size(); ++i) {
    if (reached[i]->getTerminator() == nullptr)
      return reached[i]->splice(reached[i]->end(), &block, std::next(end), block.end());
    reached.insert_range(llvm::successors(reached[i]));
  }
}

/// For `distribute parallel for schedule(static, 1)`, Clang runs one iteration of each chunk. But
/// libomp gives a team of one thread the whole loop as one chunk.
void keepChunksOfOne(llvm::CallBase &start) {
  enum Argument : uint8_t { Site, Thread, Schedule, IsLast, Lower, Upper, Stride, Step, Chunk };
  constexpr uint16_t staticChunked = 33;
  const auto *schedule = llvm::dyn_cast<llvm::ConstantInt>(start.getArgOperand(Schedule));
  auto *chunk = llvm::dyn_cast<llvm::ConstantInt>(start.getArgOperand(Chunk));
  if (schedule == nullptr || static_cast<uint16_t>(schedule->getZExtValue()) != staticChunked ||
      chunk == nullptr || !chunk->isOne())
    return;
  llvm::IRBuilder<> builder(start.getNextNode());
  llvm::FunctionCallee count = start.getModule()->getOrInsertFunction(
      "__kmpc_bound_num_threads", builder.getInt32Ty(), builder.getPtrTy());
  llvm::Value *isAlone = builder.CreateICmpEQ(
      builder.CreateCall(count, {start.getArgOperand(Site)}), builder.getInt32(1));
  auto load = [&](Argument which) {
    return builder.CreateLoad(chunk->getType(), start.getArgOperand(which));
  };
  builder.CreateStore(builder.CreateSelect(isAlone, load(Lower), load(Upper)),
                      start.getArgOperand(Upper));
  builder.CreateStore(builder.CreateSelect(isAlone, chunk, load(Stride)),
                      start.getArgOperand(Stride));
}

llvm::Value *storedInField(llvm::Value &arguments, uint64_t field) {
  for (llvm::User *user : arguments.users())
    if (auto *member = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
        member != nullptr && member->getNumIndices() == 2 &&
        llvm::cast<llvm::ConstantInt>(member->getOperand(2))->equalsInt(field))
      for (llvm::User *access : member->users())
        if (auto *store = llvm::dyn_cast<llvm::StoreInst>(access))
          return store->getValueOperand();
  return nullptr;
}

/// The call of the host's version, which follows a launch that has failed.
llvm::CallBase *hostVersionAfter(llvm::CallBase &launch) {
  for (llvm::BasicBlock *next : llvm::successors(launch.getParent()))
    for (llvm::Instruction &each : *next)
      if (auto *call = llvm::dyn_cast<llvm::CallBase>(&each);
          call != nullptr && call->getCalledFunction() != nullptr &&
          call->getCalledFunction()->getName().starts_with(entryPrefix) &&
          next->getSinglePredecessor() != nullptr)
        return call;
  return nullptr;
}

/// Computes the value again before `at`, if the host's version does that for itself.
llvm::Value *availableAt(llvm::Value *value, llvm::Instruction &at, llvm::BasicBlock &later) {
  auto *own = llvm::dyn_cast<llvm::Instruction>(value);
  if (own == nullptr || own->getParent() != &later)
    return value;
  llvm::Instruction *copy = own->clone();
  for (llvm::Use &operand : copy->operands())
    operand = availableAt(operand, at, later);
  copy->insertBefore(at.getIterator());
  return copy;
}

/// A `target` task copies its `firstprivate` objects when it is made, but then passes the device
/// the originals. This makes each copy the base of its entry, from where the runtime reads it.
void passCopiesOfTask(llvm::CallBase &launch) {
  enum Field : uint8_t { Bases = 2, Flags = 5 };
  using Flag = llvm::omp::OpenMPOffloadMappingFlags;
  llvm::Value &arguments = *launch.getArgOperand(launch.arg_size() - 1);
  llvm::Value *bases = storedInField(arguments, Bases);
  auto *table = llvm::dyn_cast_or_null<llvm::GlobalVariable>(storedInField(arguments, Flags));
  // Outside a task, the list is a local variable.
  if (bases == nullptr || table == nullptr ||
      llvm::isa<llvm::AllocaInst>(bases->stripPointerCasts()))
    return;
  auto *flags = llvm::dyn_cast<llvm::ConstantDataArray>(table->getInitializer());
  llvm::CallBase *onHost = hostVersionAfter(launch);
  llvm::IRBuilder<> builder(&launch);
  for (unsigned i = 0, passed = 0; flags != nullptr && onHost != nullptr &&
                                   i < flags->getNumElements() && passed < onHost->arg_size();
       ++i) {
    auto has = [&](Flag flag) {
      return (flags->getElementAsInteger(i) & llvm::to_underlying(flag)) != 0;
    };
    if (!has(Flag::OMP_MAP_TARGET_PARAM))
      continue;
    llvm::Value *copy = onHost->getArgOperand(passed++);
    if (has(Flag::OMP_MAP_PRIVATE) && copy->getType()->isPointerTy())
      builder.CreateStore(availableAt(copy, launch, *onHost->getParent()),
                          builder.CreateConstGEP1_32(builder.getPtrTy(), bases, i));
  }
}

void forEachCall(llvm::Module &module, const std::string &callee, void (*visit)(llvm::CallBase &)) {
  if (llvm::Function *function = module.getFunction(callee))
    for (llvm::User *user : function->users())
      if (auto *call = llvm::dyn_cast<llvm::CallInst>(user))
        visit(*call);
}

} // namespace

void repairHostCode(llvm::Module &module) {
  if (module.getFunction("__tgt_target_data_begin_mapper") != nullptr)
    for (llvm::Function &function : module)
      llvm::for_each(function, moveStrayCode);
  for (const char *width : {"4", "4u", "8", "8u"})
    forEachCall(module, std::string("__kmpc_for_static_init_") + width, keepChunksOfOne);
  forEachCall(module, "__tgt_target_kernel", passCopiesOfTask);
}

void refuseLostVariables(clang::DiagnosticsEngine &diagnostics, clang::CodeGenerator &generator,
                         const llvm::Module &module) {
  for (const llvm::GlobalVariable &global : module.globals())
    if (const auto *variable = llvm::dyn_cast_or_null<clang::VarDecl>(
            global.isConstant() ? nullptr : generator.GetDeclForMangledName(global.getName()));
        variable != nullptr && variable->hasLocalStorage() &&
        !variable->getType().isConstQualified())
      diagnostics.Report(
          variable->getLocation(),
          diagnostics.getCustomDiagID(
              clang::DiagnosticsEngine::Error,
              "Clang cannot reach %0 from inside a directive; use a local copy there"))
          << variable;
}

} // namespace aclang::frontend
