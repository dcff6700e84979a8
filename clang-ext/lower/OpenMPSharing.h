#pragma once

#include "clang-ext/lower/BodyLowering.h"

namespace aclang::frontend {

/// The variable that an item of a clause names. For a member, it is one that Clang made up.
const clang::VarDecl &variableOfItem(BodyLowering &body, const clang::Expr *item);

/// The private copies that one directive's clauses ask for. The names stand for those copies from
/// construction to destruction.
///
/// A combined directive gets one set of copies, on its innermost construct. No code lies between
/// its constructs, so nothing can tell.
class DataSharing {
public:
  /// Emits into the current block what must run before the construct.
  DataSharing(BodyLowering &body, const clang::OMPExecutableDirective &directive);
  DataSharing(const DataSharing &) = delete;
  DataSharing &operator=(const DataSharing &) = delete;
  ~DataSharing() { body.bindings = std::move(outer); }

  /// `pattern` is Clang's own private copy, which says how to construct one.
  void makePrivate(const clang::VarDecl &variable, clang::SourceLocation where,
                   const clang::Expr *pattern = nullptr);
  /// The variable's place outside the construct, or null if it has none there.
  ir::Expr original(const clang::VarDecl &variable) const;
  bool isLastPrivate(const clang::VarDecl &variable) const {
    return llvm::is_contained(llvm::make_first_range(lastPrivates), &variable);
  }
  /// Whether the code changes a `firstprivate` copy.
  bool changesFirstPrivate(const ir::Block &code) const;

  /// Gives the `firstprivate` copies their first values again, as a new task would have them.
  ir::Block restartFirstPrivates() const;
  /// Sets the `linear` variables for an iteration.
  ir::Block startIteration(const ir::Expr &number) const;
  /// Copies out the `lastprivate` and `linear` variables, except those in `counters`.
  ir::Block copyLastValues(const std::vector<const clang::VarDecl *> &counters);
  /// Makes each assignment to a `lastprivate(conditional:)` variable reach the original, unless a
  /// later iteration's has.
  void trackConditionals(ir::Block &iteration, const ir::Expr &number) const;

  ir::Block privates;
  /// The copies that need destructors, which must stand around a shared loop and not inside it.
  ir::Block objects;
  ir::Block destructors;
  std::vector<ir::Reduction> reductions;

private:
  struct Linear {
    ir::Expr copy, start, step;
  };
  /// Clang's expression that assigns one element, and the placeholders in it.
  struct CopyOut {
    const clang::Expr *assignment = nullptr, *target = nullptr, *source = nullptr;
  };
  struct Conditional {
    const clang::VarDecl *variable;
    /// The latest iteration that has assigned it.
    ir::Expr latest;
  };

  void readLastPrivates();
  void readLinears();
  void readFirstPrivates();
  void readAllocators();
  void declareCopy(const clang::VarDecl &variable, clang::SourceLocation where,
                   const std::function<void(const ir::Expr &)> &setUp);

  BodyLowering &body;
  const clang::OMPExecutableDirective &directive;
  std::map<const clang::Decl *, ir::Expr> outer;
  /// Takes effect once every clause has been read in the outer scope.
  std::map<const clang::Decl *, ir::Expr> copies;
  std::vector<std::pair<const clang::VarDecl *, CopyOut>> lastPrivates;
  /// Each with the code that gives it its value.
  std::vector<std::pair<const clang::VarDecl *, std::function<void(const ir::Expr &)>>>
      firstPrivates;
  std::vector<Conditional> conditionals;
  std::vector<Linear> linears;
};

} // namespace aclang::frontend
