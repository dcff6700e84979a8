#pragma once

#include "polyhedral/model/IslContext.h"
#include "polyhedral/model/Subscripts.h"

namespace aclang::polyhedral {

/// A scop's instances and dependences, in isl. Statement n is called `Sn`, and its dimensions are
/// the counters of its loops.
class Model {
public:
  Model(const IslContext &context, const Scop &scop) : scop(scop), context(context.get()) {}

  /// `[parameters, extra] -> { body }`
  template <class Object>
  Object parse(const std::string &body, const std::vector<std::string> &extra = {}) const {
    return Object(context, concat(parameters(extra), " -> { ", body, " }"));
  }
  std::string tuple(size_t statement) const;
  /// The constraints on a statement's instances.
  std::string constraints(size_t statement) const;
  /// Those of them that its loops make.
  std::string loopBounds(size_t statement) const;
  std::string counterName(size_t loop) const { return concat("a", scop.loops[loop].atom); }

  isl::set instances(size_t statement) const;
  /// The list that orders its instances in the program.
  std::string timeOf(size_t statement) const;
  /// The pairs of instances in which that of `from` runs first.
  isl::map before(size_t from, size_t to) const;
  /// The pairs of instances, if any, in which two accesses touch one element, and the counters of
  /// the `depth` outer loops agree.
  std::optional<isl::map> meetings(size_t a, const Access &ofA, size_t b, const Access &ofB,
                                   size_t depth = 0) const;
  /// Whether the statement is alone in its innermost loop, and no run of that loop reaches what it
  /// writes by another subscript.
  bool sumsApart(size_t statement) const;

  /// Finds every pair of instances that touch one element, where one writes it. The accesses must
  /// have their subscripts.
  void analyzeDependences();
  isl::union_map allDependences() const;
  /// Whether an instance of `to` must run after one of `from`.
  bool depends(size_t from, size_t to) const { return dependences.contains({from, to}); }
  /// Whether all dependences between the two, in both directions, join instances in which the
  /// counters at these depths are equal.
  bool keepsEqual(size_t a, size_t depthInA, size_t b, size_t depthInB) const;
  /// The same, but the counter may be greater in the instance that depends.
  bool keepsOrder(size_t a, size_t depthInA, size_t b, size_t depthInB) const;
  /// Whether a dependence joins two iterations of one run of this loop.
  bool carriesDependence(size_t loop) const;

  const Scop &scop;

private:
  std::string parameters(const std::vector<std::string> &extra) const;
  /// Empty for an array that is only read.
  std::string elementOf(size_t statement, const Access &access) const;
  isl::union_map accesses(size_t statement, bool writes) const;

  isl::ctx context;
  std::map<std::pair<size_t, size_t>, isl::map> dependences;
};

} // namespace aclang::polyhedral
