#include "oclrt/automatic/Refusal.h"

#include "oclrt/HostMemory.h"
#include "oclrt/automatic/Residence.h"
#include "oclrt/launch/Arithmetic.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <unordered_map>

namespace aclang::oclrt::automatic {
namespace {

std::atomic<bool> hasOwner = false;
std::atomic<bool> areOutdated = false;

bool stillFits(const Clue &clue, const uint64_t *passed) {
  uint64_t bits = 0;
  if (clue.place == Clue::Place::Passed)
    bits = passed[clue.where];
  else if (clue.place == Clue::Place::Readable)
    std::memcpy(&bits, std::bit_cast<const void *>(clue.where), clue.type.bytes);
  else if (!tryToRead(clue.where, &bits, clue.type.bytes))
    return false;
  bits = wrap(clue.type, bits);
  constexpr uint64_t near = 8;
  // Addresses and negative numbers must be the same.
  uint64_t slack = clue.type.isPointer || clue.bits > INT32_MAX ? 0 : clue.bits / near;
  return bits - (clue.bits - slack) <= 2 * slack;
}

} // namespace

Refusal *Refusal::of(const void *id) {
  // It outlives the exit handlers, which may run loops too.
  static auto *all = new std::unordered_map<const void *, Refusal>;
  thread_local const bool isOwner = !hasOwner.exchange(true);
  if (!isOwner)
    return nullptr;
  if (areOutdated && areOutdated.exchange(false))
    all->clear();
  return &(*all)[id];
}

void Refusal::forgetAll() { areOutdated = true; }

bool Refusal::covers(const uint64_t *passed) {
  if (skipped == mostSkipped || (!holdsAnywhere && __oclrt_auto_watching != 0) ||
      !std::ranges::all_of(clues, [&](const Clue &clue) { return stillFits(clue, passed); }))
    return false;
  ++skipped;
  return true;
}

void Refusal::renew(const image::Effort &effort, const Arguments &arguments, bool movesNoData) {
  constexpr uint64_t shortestRun = 3;
  executions += undecided();
  skipped = 0;
  holdsAnywhere = movesNoData;
  if (executions < shortestRun)
    return;
  mostSkipped = executions;
  clues.clear();
  arguments.findClues(effort.iterations, clues);
  arguments.findClues(effort.width, clues);
}

} // namespace aclang::oclrt::automatic
