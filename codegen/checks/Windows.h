#pragma once

#include "codegen/checks/Functions.h"
#include "codegen/checks/LinearAccesses.h"
#include "codegen/checks/PointerRoots.h"
#include "image/Checks.h"
#include "ir/analysis/Effects.h"

namespace aclang::codegen::checks {

/// Writes the tests that one kernel makes of its accesses to device memory.
///
/// The plan knows the allocation behind each root, and passes its bounds, the *window*. For any
/// other pointer, the kernel looks the address up.
class Windows {
public:
  Windows(const ir::Block &kernel, const std::vector<ir::Var> &roots,
          std::vector<image::checks::Access> &accesses)
      : roots(kernel, roots), accesses(accesses) {}

  /// Tests an access to `original`, to which `pointer` points. A stray one is diverted, and stops
  /// the kernel. `base` is the pointer through which the access reaches its place.
  ir::Block test(const ir::Expr &original, const ir::Expr &base, const ir::Expr &pointer,
                 Touch touch, const ir::Location &location);
  /// Clears `isSafe` unless every access of the span would pass.
  ir::Block testRange(const ir::For &loop, const LinearAccesses::Span &span,
                      const ir::Expr &isSafe);

  /// What must come before the launch, and at the kernel's start.
  ir::Block inPlan;
  ir::Block prologue;

private:
  struct Window {
    /// The root's first value, as the kernel and as the plan see it.
    ir::Expr start;
    ir::Expr origin;
    ir::Expr first;
    ir::Expr end;
    ir::Expr states;
  };

  const Window *windowOf(const ir::Expr &place);
  ir::Expr ask(image::checks::Field field, const ir::Var &root = nullptr);
  ir::Expr describe(const ir::Expr &place, Touch touch, const ir::Location &location);
  static ir::Expr statesOf(const Window &window, const ir::Expr &offset, const ir::Type &type);
  static ir::Block scanStates(const Window &window, const ir::For &loop,
                              const LinearAccesses::Span &span, const ir::Expr &isSafe);
  static ir::Block testQuickly(const Window &window, const ir::Expr &offset, const ir::Type &type,
                               Touch touch, const ir::Expr &passes);

  PointerRoots roots;
  std::vector<image::checks::Access> &accesses;
  std::map<ir::Var, Window> windows;
  std::map<std::pair<image::checks::Field, ir::Var>, ir::Expr> answers;
};

} // namespace aclang::codegen::checks
