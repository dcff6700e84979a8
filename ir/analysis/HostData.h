#pragma once

#include "ir/HostText.h"
#include "ir/analysis/Extent.h"

namespace aclang::ir {

/// A loop of host code as the one region of a module, for output that is source.
struct HostLoop {
  Module module;
  /// By parameter.
  std::vector<HostName> names;
};

/// What such a loop needs of the host's memory.
struct HostData {
  /// An array, a struct, or what a pointer leads to.
  struct Operand {
    Var parameter;
    HostName name;
    bool reads = false;
    bool writes = false;
    /// It is part of a struct that also has pointers.
    bool isBesidePointers = false;
    Extent extent;
    std::optional<Section> section;

    /// The loop needs none of the section's earlier values, and leaves none.
    bool isFilled() const { return extent.isFilled && section && section->isTight; }
  };

  /// With its calls inlined and its loops counted. The fixed values are its last parameters.
  Region region;
  HostText text;
  std::vector<FixedValue> fixed;
  std::vector<Operand> operands;
  /// The scalars that it sets for the code after it.
  std::vector<Var> results;
  /// Pointers that must keep their distances.
  std::vector<std::pair<Expr, Expr>> compared;
  /// The program could tell how many threads it has.
  bool observesThreads = false;
};

} // namespace aclang::ir
