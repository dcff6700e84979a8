#include "costmodel/Workload.h"

#include <algorithm>
#include <cmath>

namespace aclang::costmodel {
namespace {

using enum Quantity;

constexpr std::array<std::pair<const char *, Quantity>, 20> counts = {{
    {"statements", Statements},
    {"loop_starts", LoopStarts},
    {"float_operations", FloatOperations},
    {"integer_operations", IntegerOperations},
    {"divisions", Divisions},
    {"integer_divisions", IntegerDivisions},
    {"functions", Functions},
    {"branches", Branches},
    {"atomics", Atomics},
    {"chained_divisions", ChainedDivisions},
    {"chained_operations", ChainedOperations},
    {"fixed", Fixed},
    {"contiguous", Contiguous},
    {"strided", Strided},
    {"indirect", Indirect},
    {"stores", Stores},
    {"accessed_bytes", AccessedBytes},
    {"strided_anyway", StridedAnyway},
    {"clashing", Clashing},
    {"streams", Streams},
}};

/// From none at half of this many bytes to all at twice as many.
double shareBeyond(double bytes, double cache) {
  return std::clamp(std::log2(std::max(bytes, 1.0) / cache) / 2 + 0.5, 0.0, 1.0);
}

double accessesOf(const Workload &work) {
  return work[Contiguous] + work[Strided] + work[Indirect];
}

/// As a share of a double's.
double elementSize(const Workload &work) {
  return accessesOf(work) > 0 ? work[AccessedBytes] / accessesOf(work) / sizeof(double) : 1;
}

void addTerms(const Workload &work, const std::string &code, Features &features) {
  std::map<std::string, double> &terms = features.terms;
  for (const auto &[name, quantity] : counts) {
    // A vector holds more of a smaller type.
    bool isInLanes = code == "lanes_" && quantity <= ChainedOperations && quantity != LoopStarts;
    terms[code + name] = work[quantity] * (isInLanes ? elementSize(work) : 1);
  }
  auto accesses = [&](Quantity kind) { return accessesOf(work) * work[kind] / 100; };
  terms[code + "iterations"] = work[Iterations];
  terms[code + "gathered"] = accesses(Gathered);
  terms[code + "gathered_clashing"] = work[Clashing] * work[Gathered] / 100;
  terms[code + "scattered"] = accesses(Scattered);
  terms[code + "scattered_under_tests"] =
      accesses(Scattered) * std::min(1.0, work[Branches] / std::max(work[Stores], 1.0));
  terms[code + "down_columns"] = accesses(DownColumns);
  terms["footprint"] = work[Footprint];
  terms["written_footprint"] = work[WrittenFootprint];
  terms["start"] = 1;
  for (int mebibytes : {1, 16, 64}) {
    double missing = shareBeyond(work[Footprint], mebibytes << 20);
    std::string past = "_past_" + std::to_string(mebibytes) + "m";
    for (const char *name : {"strided", "strided_anyway", "clashing", "indirect", "streams",
                             "atomics", "gathered", "scattered", "down_columns"})
      terms[(code + name).append(past)] = missing * terms[code + name];
    for (const char *name : {"footprint", "written_footprint"})
      terms[name + past] = missing * terms[name];
  }
}

} // namespace

uint64_t packTraits(const Workload &work) {
  uint64_t traits = 0;
  for (auto trait = static_cast<size_t>(Kernels); trait >= static_cast<size_t>(Level); --trait)
    traits = traits << 8U | static_cast<uint8_t>(std::min(work.values.at(trait), 255.0));
  return traits;
}

void unpackTraits(uint64_t traits, Workload &work) {
  for (auto trait = static_cast<size_t>(Level); trait <= static_cast<size_t>(Kernels);
       ++trait, traits >>= 8U)
    work.values.at(trait) = static_cast<uint8_t>(traits);
}

Workload partOf(Workload work, double parts) {
  work[Iterations] /= parts;
  for (const auto &[name, quantity] : counts)
    work[quantity] /= parts;
  work[Kernels] = std::ceil(work[Kernels] / parts);
  return work;
}

void addArray(Workload &work, double bytes, bool isWritten) {
  // A column spans its matrix, but touches one line of each row.
  constexpr double line = 64;
  bytes = std::min(bytes, work[AccessedBytes] + line * (work[Strided] + work[Indirect] + 1));
  work[Footprint] += bytes;
  work[WrittenFootprint] += isWritten ? bytes : 0;
  ++work[MappedArrays];
}

Features featuresOf(const Workload &work, Side side) {
  Features features;
  std::map<std::string, double> &inputs = features.inputs;
  double iterations = std::max(work[Iterations], 1.0);
  auto size = [](double value) { return std::log(std::max(value, 1.0)); };
  for (const auto &[name, quantity] : counts)
    inputs[name] = std::log1p(work[quantity] / iterations);
  inputs["iterations"] = size(iterations);
  inputs["inner_trips"] = size(iterations / std::max(work[LoopStarts], 1.0));
  inputs["width"] = size(work[Width]);
  inputs["footprint"] = size(work[Footprint]);
  inputs["written_share"] = work[WrittenFootprint] / std::max(work[Footprint], 1.0);
  inputs["reuse"] = size(work[AccessedBytes] / std::max(work[Footprint], 1.0));
  inputs["element_size"] = elementSize(work);
  inputs["depth"] = work[Depth];
  inputs["is_uneven"] = work[IsUneven];
  inputs["has_reduction"] = work[HasReduction];
  inputs["is_collapsed"] = work[Collapse] > 1 ? 1 : 0;
  inputs["is_simd"] = work[IsSimd];
  if (side == Side::Host) {
    addTerms(work, work[Collapse] > 1 && work[Collapse] == work[Depth] ? "flat_" : "", features);
    return features;
  }

  // The optimiser shares out a nest in its own way, whatever the directive says.
  bool followsDirective = work[IsTuned] == 0;
  inputs["shared_width"] = size(work[followsDirective ? SharedWidth : Width]);
  inputs["is_split"] = work[IsSplit];
  for (const char *name : {"is_collapsed", "is_simd", "is_split"})
    inputs[name] *= followsDirective ? 1 : 0;
  inputs["has_chunks"] = work[HasChunks];
  inputs["level"] = work[Level];
  inputs["is_tuned"] = work[IsTuned];
  inputs["has_lanes"] = work[Lanes] > 0 ? 1 : 0;
  inputs["lanes"] = size(work[Lanes]);
  inputs["gathered"] = work[Gathered] / 100;
  inputs["scattered"] = work[Scattered] / 100;
  inputs["down_columns"] = work[DownColumns] / 100;
  inputs["is_contraction"] = work[IsContraction];
  inputs["kernels"] = size(work[Kernels]);
  inputs["mapped_arrays"] = std::log1p(work[MappedArrays]);
  inputs["sent_share"] = std::log1p(work[BytesIn] / std::max(work[Footprint], 1.0));
  inputs["fetched_share"] = std::log1p(work[BytesOut] / std::max(work[Footprint], 1.0));
  const char *code = work[Lanes] > 0 ? "lanes_" : "scalar_";
  addTerms(work, work[IsContraction] > 0 ? "blocks_" : code, features);
  features.terms["kernels"] = work[Kernels];
  features.terms["mapped_arrays"] = work[MappedArrays];
  inputs["is_hoisted"] = work[IsHoisted];
  features.terms["bytes_in"] = work[BytesIn] * (1 - work[IsHoisted]);
  features.terms["bytes_out"] = work[BytesOut] * (1 - work[IsHoisted]);
  features.terms["hoisted_bytes"] = (work[BytesIn] + work[BytesOut]) * work[IsHoisted];
  return features;
}

} // namespace aclang::costmodel
