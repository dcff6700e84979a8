#pragma once

#include "ir/analysis/Effects.h"
#include "polyhedral/model/Scop.h"

namespace aclang::polyhedral {

/// What is known of one access besides its statement.
struct Site {
  /// It happens in every instance of its statement. Otherwise that also depends on data.
  bool isCertain = true;
  /// A test with no model may narrow the range of this many of its outermost loops.
  size_t narrowedLoops = 0;
  /// Its conditions hold as they are written only if these do.
  std::vector<RangeAssumption> assumptions;
  bool isAtomic = false;
  /// In bytes, of the pointer's element that holds it.
  Polynomial elementOffset;
  /// Its pointer was cast on the way.
  bool isReinterpreted = false;
  /// Whenever it happens, the same place has just been written.
  bool followsWrite = false;
  /// What an assignment stores.
  ir::Expr stored;
  /// The number of the statement that holds it, in the body of its outermost loop.
  size_t part = 0;
};

/// Every access of some code to memory, for analysis alone. Unlike extractScop, this takes any
/// statement, and says what it could not follow. Each statement of the scop is one access.
struct Accesses {
  Scop scop;
  /// By statement.
  std::vector<Site> sites;
  /// The pointer parameters that are also used in other ways, as by a call.
  ir::VarSet escaped;
  /// It goes through a pointer that is not a parameter, or hands one to a call.
  bool followsOtherPointers = false;

  const Access &access(size_t statement) const {
    return scop.statements[statement].accesses.front();
  }
  std::vector<const Access *> accessesOf(const std::vector<size_t> &statements) const;
  /// The numbers of the statements that go through this pointer.
  std::vector<size_t> through(const ir::Var &base) const;
  ir::VarSet writtenBases() const;
  /// The number of the loop with this counter, if it has a model.
  std::optional<size_t> loopOf(const ir::Var &counter) const;
};

/// The body may be any code without mapped variables. Throws NotModelled.
Accesses modelAccesses(Nest nest);

/// Whether a callee can reach more than one of its caller's variables through this argument.
bool mayLeadToMemory(const ir::Expr &argument);

/// Puts the integers and pointers that are computed without loads where they are used.
/// `addressTaken` is about the code around.
void forwardAddresses(ir::Block &code, const ir::VarSet &addressTaken = {});

} // namespace aclang::polyhedral
