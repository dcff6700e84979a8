#pragma once

#include "clang-ext/lower/BodyLowering.h"
#include "clang-ext/openacc/Captures.h"

/// OpenACC's device code. Gangs are teams. The outermost `worker` or `vector` loop is shared by
/// threads, and a deeper one by vector lanes.
namespace aclang::frontend {

/// What the OpenACC constructs around a statement tell those inside it.
struct OpenACCScope {
  /// None in a routine.
  openacc::Compute compute = openacc::Compute::None;
  /// A loop here can be shared among gangs.
  bool offersGangs = false;
  bool hasOneGang = false;
  bool isInSharedLoop = false;
  bool isInThreads = false;
  /// The reductions under way, which a parallel loop joins without being asked to.
  std::vector<openacc::Reduced> reductions;
  /// The loops for which a directive says whether analysis is to decide.
  std::map<const clang::Stmt *, bool> automaticLoops;
};

ir::Region lowerComputeRegion(BodyLowering &body, const openacc::Construct &compute,
                              const std::vector<openacc::Capture> &captures);

/// Lowers a `loop` directive, or that half of a combined one.
void lowerLoopDirective(BodyLowering &body, const openacc::Construct &loop);

void lowerAtomic(BodyLowering &body, const clang::OpenACCAtomicConstruct &atomic);

} // namespace aclang::frontend
