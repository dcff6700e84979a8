#pragma once

#include "clang-ext/host/Callees.h"

/// Tells the runtime where the program's objects begin and end.
namespace aclang::frontend::automatic {

/// Whether some file may have announced it, and a region may change it.
bool mayChangeOnDevice(const llvm::GlobalVariable &global);

/// Also announces the section of tracked code.
void announceGlobals(llvm::Module &module);

/// The arrays of a function that a region might get.
std::vector<llvm::AllocaInst *> findStackArrays(llvm::Function &function);
void announceStackArrays(llvm::Function &function, llvm::ArrayRef<llvm::AllocaInst *> arrays);

/// Tells of each pointer that is moved down and then kept, as for an array that starts at one.
void announceOffsetPointers(llvm::Function &function);

void announceHeapCall(llvm::CallBase &call, const HeapCall &heap);

} // namespace aclang::frontend::automatic
