#pragma once

#include "ir/Stmt.h"

#include <map>

namespace aclang::ir {

/// How the values of scalars flow into, around and out of loops, for any control flow. It sees
/// accesses by name only, and refers to the statements that it was built from.
class FlowGraph {
public:
  explicit FlowGraph(const Block &body);

  /// Whether an iteration of this For or While can read a value that it did not write itself.
  bool readsBeforeWriting(const Stmt &loop, const Var &variable) const;
  bool writesInEveryIteration(const Stmt &loop, const Var &variable) const;
  /// Whether the value that the variable has when the loop ends can be read.
  bool isLiveAfter(const Stmt &loop, const Var &variable) const;

private:
  struct Node {
    std::vector<Var> reads;
    std::vector<Var> overwrites;
    std::vector<size_t> next;
  };
  /// A loop owns the nodes [head, end), and its body [entry, latch).
  struct Span {
    size_t head, entry, latch, end;
  };
  struct Targets {
    std::vector<size_t> *breaks = nullptr;
    std::vector<size_t> *continues = nullptr;
    size_t choice = 0;
  };

  size_t addNode(const Stmt *stmt = nullptr);
  void add(const Block &block, Targets targets);
  void add(const Stmt &stmt, Targets targets);
  void addLoop(const Stmt &stmt, const Block &body, const Block &step, Targets targets);

  /// Follows paths on which nothing overwrites the variable, as long as they stay in [first, last).
  /// Returns whether one meets a node that passes `test`.
  template <class Test>
  bool reaches(std::vector<size_t> from, const Var &variable, size_t first, size_t last,
               Test test) const;

  std::vector<Node> nodes;
  /// The nodes that fall through to the next one added.
  std::vector<size_t> open;
  std::map<const Stmt *, Span> loops;
  std::map<std::string, size_t> labels;
  std::vector<std::pair<size_t, std::string>> gotos;
};

} // namespace aclang::ir
