#include "clang-ext/host/Repairs.h"

#include <clang/AST/Decl.h>
#include <clang/Basic/Diagnostic.h>
#include <clang/CodeGen/ModuleBuilder.h>
#include <llvm/ADT/SetVector.h>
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

} // namespace

void repairHostCode(llvm::Module &module) {
  if (module.getFunction("__tgt_target_data_begin_mapper") != nullptr)
    for (llvm::Function &function : module)
      llvm::for_each(function, moveStrayCode);
  for (const char *width : {"4", "4u", "8", "8u"})
    if (llvm::Function *start = module.getFunction(std::string("__kmpc_for_static_init_") + width))
      for (llvm::User *user : start->users())
        if (auto *call = llvm::dyn_cast<llvm::CallInst>(user))
          keepChunksOfOne(*call);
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
