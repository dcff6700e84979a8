#pragma once

#include "image/Automatic.h"

#include <llvm/ADT/DenseSet.h>
#include <llvm/IR/IRBuilder.h>

namespace aclang::frontend {

inline constexpr llvm::StringLiteral runHook = "__oclrt_auto_run";

/// Calls a function of the runtime. With no type, it returns nothing.
llvm::CallInst *callHook(llvm::IRBuilderBase &builder, llvm::StringRef name,
                         llvm::ArrayRef<llvm::Value *> arguments, llvm::Type *result = nullptr);

/// What a call may do to the program's data without announcing it.
enum class Reach : uint8_t {
  Nothing,
  ReadsArguments,
  UpdatesArguments,
  /// And the text of those that are strings of the C++ library.
  UpdatesStrings,
  /// It may go on using its arguments after it has returned.
  KeepsArguments,
  /// Anything, unless it turns out at run time that aclang compiled the callee.
  Anything,
};

struct HeapCall {
  image::automatic::Origin origin = image::automatic::Origin::Malloc;
  /// The positions of the factors of the size that it allocates.
  std::vector<unsigned> size;
  bool frees = false;
  /// It returns a status, and the block through its first argument.
  bool isIndirect = false;
};

/// What is known about the functions that a module calls.
class Callees {
public:
  explicit Callees(const llvm::Module &module);

  static Reach reachOf(const llvm::CallBase &call);
  /// For a function of a library, by its symbol.
  static Reach reachOf(llvm::StringRef name, bool takesPointers);
  static std::optional<HeapCall> heapCallOf(const llvm::CallBase &call);
  static std::optional<image::automatic::Event> eventOf(const llvm::CallBase &call);
  /// Whether its accesses will be announced.
  static bool isTracked(const llvm::Function &function);

  /// Whether data may be on a device afterwards that was not before.
  bool mayLaunch(const llvm::Instruction &instruction) const;
  bool mayLaunch(const llvm::Function &function) const { return launchers.contains(&function); }

private:
  llvm::DenseSet<const llvm::Function *> launchers;
};

} // namespace aclang::frontend
