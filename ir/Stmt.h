#pragma once

#include "ir/Diagnostics.h"
#include "ir/Expr.h"

#include <tuple>
#include <variant>

/// Statements are plain values. Each kind lists its `fields()` once, and traversal, printing and
/// parsing follow from that list. A Var field declares its variable. Braces of the source leave no
/// trace, since variables do not depend on their names.
namespace aclang::ir {

struct Stmt;
using Block = std::vector<Stmt>;

struct Decl {
  static constexpr std::string_view keyword = "decl";
  Var variable;
  Expr init;
  auto fields() { return std::tie(variable, init); }
};

/// Declares a pointer to `count` elements that live until the block ends.
struct Allocate {
  static constexpr std::string_view keyword = "allocate";
  Var pointer;
  Expr count;
  /// Inside a launch: one copy for the work-group, not one for each work-item.
  bool perGroup = false;
  auto fields() { return std::tie(pointer, count, perGroup); }
};

struct Assign {
  static constexpr std::string_view keyword = "assign";
  Expr target;
  Expr value;
  auto fields() { return std::tie(target, value); }
};

struct Call {
  static constexpr std::string_view keyword = "call";
  std::string callee;
  Expr result;
  std::vector<Expr> arguments;
  auto fields() { return std::tie(callee, result, arguments); }
};

struct If {
  static constexpr std::string_view keyword = "if";
  Expr condition;
  Block then;
  Block otherwise;
  auto fields() { return std::tie(condition, then, otherwise); }
  /// The next link of a chain of `else if`, or null.
  const Stmt *elseIf() const;
};

enum class Combine : uint8_t { Add, Mul, Min, Max, BitAnd, BitOr, BitXor, And, Or, Custom };

/// The body works on `partial`, of which there may be many copies. Each starts as the identity
/// and is combined into `target`.
struct Reduction {
  static constexpr std::string_view keyword = "reduction";
  Combine combine = Combine::Add;
  Var partial;
  Expr target;
  /// For an array section: its length. Then `partial` is a pointer, and `target` the first element.
  Expr count;
  /// For Custom, functions of two pointers: one sets a partial result up, given the target, and
  /// the other combines its second argument into its first.
  std::string initializer;
  std::string combiner;
  auto fields() { return std::tie(combine, partial, target, count, initializer, combiner); }
};

/// A variable from outside a loop whose updates in that loop may be regrouped.
struct Accumulator {
  static constexpr std::string_view keyword = "accumulator";
  Combine combine = Combine::Add;
  Expr variable;
  auto fields() { return std::tie(combine, variable); }
};

/// `for (counter = begin; counter < end; counter += step)`. The body leaves the counter alone.
struct For {
  static constexpr std::string_view keyword = "for";
  Var counter;
  Expr begin;
  Expr end;
  Block body;
  int64_t step = 1;
  /// The iterations are independent, by proof or by a directive, and may run in vector lanes.
  bool wantsVectors = false;
  std::vector<Accumulator> accumulators;
  /// It is to run in parallel if analysis proves that it can.
  bool isAutomatic = false;
  auto fields() {
    return std::tie(counter, begin, end, step, wantsVectors, accumulators, body, isAutomatic);
  }
};

/// `for (; condition; step)`. The step holds only assignments.
struct While {
  static constexpr std::string_view keyword = "while";
  Expr condition;
  Block body;
  Block step;
  /// As for For.
  bool isAutomatic = false;
  auto fields() { return std::tie(condition, body, step, isAutomatic); }
};

struct Switch {
  static constexpr std::string_view keyword = "switch";
  Expr value;
  Block body;
  auto fields() { return std::tie(value, body); }
};

/// With no value, `default:`.
struct Case {
  static constexpr std::string_view keyword = "case";
  Expr value;
  auto fields() { return std::tie(value); }
};

struct Label {
  static constexpr std::string_view keyword = "label";
  std::string name;
  auto fields() { return std::tie(name); }
};

struct Goto {
  static constexpr std::string_view keyword = "goto";
  std::string label;
  auto fields() { return std::tie(label); }
};

struct Break {
  static constexpr std::string_view keyword = "break";
  static auto fields() { return std::tie(); }
};

struct Continue {
  static constexpr std::string_view keyword = "continue";
  static auto fields() { return std::tie(); }
};

struct Return {
  static constexpr std::string_view keyword = "return";
  Expr value;
  auto fields() { return std::tie(value); }
};

/// In one indivisible step, reads `target` into the new variable `old` and stores `update`, which
/// may use `old`. With no update it only reads.
struct Atomic {
  static constexpr std::string_view keyword = "atomic";
  Expr target;
  Var old;
  Expr update;
  auto fields() { return std::tie(target, old, update); }
};

/// `printf`, with the format in OpenCL C's dialect.
struct Print {
  static constexpr std::string_view keyword = "print";
  std::string format;
  std::vector<Expr> arguments;
  auto fields() { return std::tie(format, arguments); }
};

/// Ends the program with this message, at the latest when the region ends.
struct Fail {
  static constexpr std::string_view keyword = "fail";
  std::string message;
  auto fields() { return std::tie(message); }
};

/// Orders this thread's memory accesses, as other threads see them.
struct Fence {
  static constexpr std::string_view keyword = "fence";
  static auto fields() { return std::tie(); }
};

/// Waits for the other threads of the team.
struct Barrier {
  static constexpr std::string_view keyword = "barrier";
  static auto fields() { return std::tie(); }
};

/// One thread of the team runs the body. Nobody waits for it.
struct Single {
  static constexpr std::string_view keyword = "single";
  Block body;
  auto fields() { return std::tie(body); }
};

/// One work-item of the whole launch at a time runs the body.
struct Critical {
  static constexpr std::string_view keyword = "critical";
  Block body;
  auto fields() { return std::tie(body); }
};

/// Sets either or both for the forks that this thread reaches later.
struct Configure {
  static constexpr std::string_view keyword = "configure";
  Expr threads;
  Expr threadLimit;
  auto fields() { return std::tie(threads, threadLimit); }
};

enum class Level : uint8_t { Teams, Threads };

/// Every team, or every thread of a team, runs the body and owns what it declares.
struct Fork {
  static constexpr std::string_view keyword = "fork";
  Level level = Level::Teams;
  /// How many the program asked for, if it did.
  Expr count;
  Expr threadLimit;
  /// Under this condition there is only one.
  Expr aloneIf;
  std::vector<Reduction> reductions;
  Block body;
  auto fields() { return std::tie(level, count, threadLimit, aloneIf, reductions, body); }
};

/// Shares out the iterations of a loop nest. Nobody waits at its end.
struct Workshare {
  static constexpr std::string_view keyword = "workshare";
  /// With neither, it is a `simd` loop: its iterations stay in order unless analysis frees them.
  bool overTeams = false;
  bool overThreads = false;
  /// How many perfectly nested, rectangular loops are shared out together. See also `isWholeNest`.
  int64_t depth = 1;
  Expr teamChunk;
  Expr threadChunk;
  /// Under this condition the iterations must run in order.
  Expr inOrderIf;
  std::vector<Reduction> reductions;
  /// Declares the variables of which each participant has a copy.
  Block privates;
  /// One For.
  Block body;

  For &loop();
  const For &loop() const;
  auto fields() {
    return std::tie(overTeams, overThreads, depth, teamChunk, threadChunk, inOrderIf, reductions,
                    privates, body);
  }
};

/// Runs the body as a kernel. Everything outside a launch is run by the launch plan.
struct Launch {
  static constexpr std::string_view keyword = "launch";
  /// What the kernel does, for its name.
  std::string purpose;
  Expr groups;
  Expr groupSize;
  /// Kernels with different variant names are built separately.
  std::string variant;
  Block body;
  /// What it writes through one of its pointer arguments, it reaches through no other.
  bool hasPointersApart = false;
  auto fields() { return std::tie(purpose, groups, groupSize, variant, body, hasPointersApart); }
};

/// Inside a launch: runs the body once for each task in [0, count), on whichever work-item is free.
struct Tasks {
  static constexpr std::string_view keyword = "tasks";
  Var task;
  Expr count;
  Block body;
  auto fields() { return std::tie(task, count, body); }
};

/// In a launch plan: runs `setup` on trial, and then `fast` if the condition holds. If it does not,
/// or if anything on the way overflowed or read outside device memory, runs `general`.
struct Guard {
  static constexpr std::string_view keyword = "guard";
  Block setup;
  Expr condition;
  Block fast;
  Block general;
  auto fields() { return std::tie(setup, condition, fast, general); }
};

enum class Advice : uint8_t {
  Unroll,      ///< The next statement is a loop. Unroll it `value` times, or with none, fully.
  Independent, ///< The next statement is a loop whose iterations have no dependences in memory.
  Prefetch,    ///< `value` is an address that will soon be read. It need not be valid.
};

/// For the device's compiler. It changes no result.
struct Hint {
  static constexpr std::string_view keyword = "hint";
  Advice advice = Advice::Unroll;
  Expr value;
  auto fields() { return std::tie(advice, value); }
};

using StmtNode =
    std::variant<Decl, Allocate, Assign, Call, If, For, While, Switch, Case, Label, Goto, Break,
                 Continue, Return, Atomic, Print, Barrier, Single, Critical, Fork, Workshare,
                 Launch, Tasks, Guard, Fail, Fence, Configure, Hint>;

struct Stmt {
  template <class Node>
    requires requires { Node::keyword; }
  Stmt(Node node, Location location = {}) : node(std::move(node)), location(std::move(location)) {}

  template <class... Nodes> bool is() const { return (std::holds_alternative<Nodes>(node) || ...); }
  template <class Node> Node *as() { return std::get_if<Node>(&node); }
  template <class Node> const Node *as() const { return std::get_if<Node>(&node); }

  StmtNode node;
  Location location;
};

inline const Stmt *If::elseIf() const {
  return otherwise.size() == 1 && otherwise.front().is<If>() ? otherwise.data() : nullptr;
}

inline For &Workshare::loop() { return std::get<For>(body.front().node); }
inline const For &Workshare::loop() const { return std::get<For>(body.front().node); }

inline void append(Block &block, Block more) {
  block.insert(block.end(), std::make_move_iterator(more.begin()),
               std::make_move_iterator(more.end()));
}

inline void prepend(Block &block, Block more) {
  append(more, std::move(block));
  block = std::move(more);
}

} // namespace aclang::ir
