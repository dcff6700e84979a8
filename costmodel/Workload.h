#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>

/// Predicts how long a parallel loop takes, from what a compiler can see of it.
namespace aclang::costmodel {

/// What is known of one execution. Images store these by number, so new ones go at the end.
enum class Quantity : uint8_t {
  // Counts.
  Iterations, ///< Of innermost loops.
  Statements,
  LoopStarts,
  FloatOperations,
  IntegerOperations,
  Divisions, ///< Of floats, and square roots.
  IntegerDivisions,
  Functions,
  Branches,
  Atomics,
  // On the longest way from a result of the iteration before to that of this one.
  ChainedDivisions,
  ChainedOperations,
  // Accesses, by how they move with their innermost loop.
  Fixed,
  Contiguous,
  Strided,
  Indirect,
  Stores,
  AccessedBytes,
  /// The accesses that are strided along the loop which the fewest are strided along.
  StridedAnyway,
  /// The strided accesses that all fall into a few sets of the cache.
  Clashing,
  /// Iterations, times the arrays that they walk along.
  Streams,

  /// The trips of the loop that is shared out, and of all that are collapsed with it.
  Width,
  SharedWidth,
  Depth,
  IsUneven,
  HasReduction,
  // Bytes.
  Footprint,
  WrittenFootprint,
  BytesIn,
  BytesOut,
  MappedArrays,
  /// The transfers are its share of those of an enclosing construct.
  IsHoisted,

  // The directive, and what the compiler makes of it.
  Collapse,
  IsSplit,
  IsSimd,
  HasChunks,
  Level, ///< Of -fopt-poly, from zero.
  IsTuned,
  Lanes, ///< Of its widest vector, or zero.
  IsContraction,
  // Hundredths of the elements that its vector loops touch.
  Gathered,
  Scattered,
  DownColumns, ///< As whole vectors, but far from those of the iteration before.
  Kernels,
};

inline constexpr size_t quantityCount = static_cast<size_t>(Quantity::Kernels) + 1;

template <class Value> struct Quantities {
  Value &operator[](Quantity quantity) { return values.at(static_cast<size_t>(quantity)); }
  const Value &operator[](Quantity quantity) const {
    return values.at(static_cast<size_t>(quantity));
  }

  std::array<Value, quantityCount> values{};
};

using Workload = Quantities<double>;

/// The quantities from `Level` on, as one number for an image, and back.
uint64_t packTraits(const Workload &work);
void unpackTraits(uint64_t traits, Workload &work);

/// One of this many equal parts, each of which spans the same arrays.
Workload partOf(Workload work, double parts);

/// Counts an array of which the loop spans this many bytes.
void addArray(Workload &work, double bytes, bool isWritten);

enum class Side : uint8_t { Host, Device };

/// A model names those that it uses, so a name keeps its meaning, and new ones may be added.
struct Features {
  /// Time is roughly a weighted sum of these.
  std::map<std::string, double> terms;
  /// The network corrects that sum from these, which are logarithms and flags.
  std::map<std::string, double> inputs;
};

Features featuresOf(const Workload &work, Side side);

} // namespace aclang::costmodel
