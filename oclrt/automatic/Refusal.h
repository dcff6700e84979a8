#pragma once

#include "oclrt/automatic/Arguments.h"

namespace aclang::oclrt::automatic {

/// A region's run of executions that were faster on the host. Deciding again costs microseconds, so
/// the longer the run, the more executions of about the same size skip that.
class Refusal {
public:
  /// Null on all threads but the first to ask.
  static Refusal *of(const void *id);
  /// For when code is unloaded, since other code may get its addresses.
  static void forgetAll();

  /// Counts an execution that stays on the host without a new decision.
  bool covers(const uint64_t *passed);
  /// The executions that the next decision stands for.
  uint64_t undecided() const { return skipped + 1; }
  /// `movesNoData` says that it holds whatever is on the device.
  void renew(const image::Effort &effort, const Arguments &arguments, bool movesNoData);
  void end() { *this = {}; }

private:
  uint64_t executions = 0;
  uint64_t skipped = 0;
  uint64_t mostSkipped = 0;
  bool holdsAnywhere = false;
  /// Each address stands after the clues that it was worked out from.
  std::vector<Clue> clues;
};

} // namespace aclang::oclrt::automatic
