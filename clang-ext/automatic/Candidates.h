#pragma once

#include "clang-ext/FindDeviceCode.h"
#include "clang-ext/automatic/Captures.h"

/// -fauto-offload: plain CPU OpenMP as regions, and host code that says what it touches.
namespace aclang::frontend::automatic {

/// Whether the program itself asks for a device there.
bool isOffloaded(const clang::Stmt &stmt);
/// Whether it is a `parallel` construct, alone or combined.
bool isParallel(const clang::Stmt &stmt);

/// A `parallel` construct, or a serial loop around some.
struct Candidate {
  const clang::FunctionDecl *parent = nullptr;
  const clang::Stmt *stmt = nullptr;
  std::vector<Capture> captures;
  /// The number of the nearest one around it.
  std::optional<size_t> outer;
  /// It is inside another kind of directive, and the host makes no attempt at it.
  bool isEnclosed = false;
};

/// Puts `if (!attempt(number, captures...))` before each candidate, while it is not yet known
/// whether a device can run it: its callees may come later in the file.
class Candidates {
public:
  void findIn(const Definitions &definitions);
  const std::vector<Candidate> &all() const { return found; }

private:
  std::vector<Candidate> found;
  llvm::DenseSet<const clang::FunctionDecl *> searched;
};

} // namespace aclang::frontend::automatic
