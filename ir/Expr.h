#pragma once

#include "ir/Type.h"

#include <optional>
#include <string_view>

namespace aclang::ir {

struct ExprNode;
/// Expressions are immutable, shared and free of side effects. Null means "absent".
using Expr = std::shared_ptr<const ExprNode>;

enum class Storage : uint8_t {
  Automatic, ///< A local, or an argument passed by value.
  Mapped,    ///< Lives in device memory; the region is given its address.
  Constant,  ///< Read-only data that is built into the kernels.
  Local,     ///< One copy for the work-group, in its on-chip memory. A launch declares it.
};

struct Variable {
  std::string name;
  Type type;
  Storage storage = Storage::Automatic;
  /// The contents of a constant.
  Expr value;
  /// The host's symbol, for a variable that is found by name rather than passed. A mapped one is
  /// the device's copy of that global. An automatic one is a 64-bit integer that holds the host's
  /// address of the symbol, or zero if the host has no such symbol.
  std::string symbol;
  /// In bytes, if it needs more than its type does.
  uint64_t alignment = 0;
};
/// Variables are told apart by identity, never by name.
using Var = std::shared_ptr<const Variable>;

Var makeVariable(std::string name, Type type, Storage storage = Storage::Automatic);

enum class Op : uint8_t {
  Int,       ///< `integer`; also bools and pointer constants.
  Float,     ///< `real`
  Aggregate, ///< The contents of a constant array or struct.

  // Places. Anywhere but on the left of an assignment or under AddressOf, they are read.
  Variable, ///< `variable`
  Index,    ///< Element operand 1 of a pointer or an array.
  Member,   ///< Field number `integer`.
  Lanes,    ///< The vector that starts at an Index or Member.

  AddressOf,
  Cast,
  Bitcast,
  Neg,
  Not,
  BitNot,
  Add,
  Sub,
  Mul,
  Div,
  Rem,
  Shl,
  Shr,
  BitAnd,
  BitOr,
  BitXor,
  Min,
  Max,
  Eq,
  Ne,
  Lt,
  Le,
  And,    ///< On scalars, operand 1 is evaluated only if needed.
  Or,     ///< Likewise.
  Select, ///< Likewise, only the chosen arm.
  Math,   ///< The function `name`, as OpenCL C or codegen/opencl/Helpers.cpp spells it.

  Broadcast,
  MakeVector,
  Lane, ///< Lane number `integer`.

  // What the program asks about its teams. Lowering replaces these.
  TeamNumber,
  TeamCount,
  ThreadNumber,
  ThreadCount,
  MaxThreads,        ///< How many threads the next fork would get.
  NestingLevel,      ///< How many forks of threads lie around it.
  OuterThreadNumber, ///< In the outermost of those, which alone has more than one thread.
  OuterThreadCount,
  ThreadLimit,

  // Known inside a launch.
  GroupId,
  LocalId,
  ItemId, ///< Among all its work-items.

  // Known to a launch plan.
  DeviceNumber,
  DeviceCount,
  ComputeUnits,
  VectorBytes,
  L1Bytes, ///< What a compute unit has to itself.
  L2Bytes,
  LocalBytes,
  NextLaunchFits, ///< Whether the device can run its kernel in groups of its constant size.
  GrantedThreads, ///< The operand, or as many as a work-group can have, with a warning.
  SameAllocation, ///< Whether two pointers came from one allocation.
  Adjustable, ///< The operand, unless a tuning file has a positive value for the parameter `name`.
  Watched,    ///< For -foffload-check: fact number operand 0 about the data behind operand 1.
};

std::string_view nameOf(Op op);
std::optional<Op> opNamed(std::string_view name);

struct ExprNode {
  Op op = Op::Int;
  Type type;
  std::vector<Expr> operands;
  int64_t integer = 0;
  double real = 0;
  Var variable;
  std::string name;

  bool is(Op other) const { return op == other; }
  bool isPlace() const { return op >= Op::Variable && op <= Op::Lanes; }
  bool isComparison() const { return op >= Op::Eq && op <= Op::Le; }
  bool isTeamQuery() const { return op >= Op::TeamNumber && op <= Op::ThreadLimit; }
  bool isPlanQuery() const { return op >= Op::DeviceNumber; }
};

/// Structural equality.
bool same(const Expr &a, const Expr &b);

std::optional<int64_t> constantOf(const Expr &expr);
inline bool isConstant(const Expr &expr, int64_t value) { return constantOf(expr) == value; }

/// The variable whose own storage holds this place: `s` in `s.a[i]`, but null for `p[i]`.
Var owningVariable(const Expr &place);

/// The pointer through which this place is reached: `p` in `p[i].a[j]`, but null for `s.a`.
Expr basePointer(const Expr &place);

} // namespace aclang::ir
