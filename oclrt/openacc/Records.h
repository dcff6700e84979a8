#pragma once

#include "image/OpenACC.h"
#include "oclrt/include/openacc.h"
#include "oclrt/launch/RegionCall.h"

namespace aclang::oclrt::openacc {

using image::acc::Directive;
using image::acc::Flag;
using image::acc::Tag;

struct Dimension {
  int64_t first = 0;
  int64_t length = 0;
  int64_t strideBytes = 0;
  bool holdsPointers = false;
};

/// A record with a section. image/OpenACC.h describes the fields.
struct Section {
  Tag tag = Tag::End;
  uint64_t flags = 0;
  std::string_view name;
  uintptr_t holder = 0;
  uintptr_t object = 0;
  uintptr_t origin = 0;
  uint64_t bytes = 0;
  std::vector<Dimension> dimensions;

  bool has(Flag flag) const { return (flags & flag) != 0; }
};

/// A `wait` clause's queue, or all of them.
struct Awaited {
  std::optional<int> queue;
  std::optional<int> device;
};

/// All that host code says about one directive.
struct Records {
  const void *region = nullptr;
  int async = acc_async_sync;
  std::vector<Awaited> waits;
  bool finalize = false;
  bool ifPresent = false;
  std::optional<int> deviceNumber;
  std::vector<std::string_view> deviceTypes;
  std::optional<int> defaultAsync;
  std::vector<Section> clauses;
  /// One for each parameter that the host passes.
  std::vector<Section> operands;
  std::vector<Capture> captures;
};

Records readRecords(const std::function<uint64_t()> &word);

} // namespace aclang::oclrt::openacc
