#pragma once

#include "clang-ext/host/Callees.h"

namespace aclang::frontend::automatic {

/// A call that tells the runtime what the host is about to touch.
struct Check {
  enum class Kind : uint8_t {
    Range,
    /// The allocation that holds the pointer.
    Object,
    /// And the one that its first word points into.
    String,
    /// The allocation of a loop's base, which may lie a little outside it.
    Around,
  };

  llvm::Instruction *before = nullptr;
  Kind kind = Kind::Range;
  image::automatic::Touch touch = image::automatic::Touch::Read;
  llvm::Value *pointer = nullptr;
  llvm::Value *bytes = nullptr;
  /// No data moves to a device between here and `before`.
  llvm::Instruction *since = before;
};

/// Whether the runtime may be told of this variable, and so keep it on a device.
using IsKnownObject = llvm::function_ref<bool(const llvm::Value &)>;

/// The checks for a function's accesses, outside as many loops as possible. Those before one
/// instruction are in the order in which they must run. It adds the code that computes their
/// ranges.
std::vector<Check> planChecks(llvm::Function &function, const Callees &callees,
                              IsKnownObject isKnown);

} // namespace aclang::frontend::automatic
