#include "targets/Target.h"

#include <algorithm>
#include <array>

namespace aclang::targets {
namespace {

constexpr int64_t KiB = 1024;

struct Signature {
  DeviceKind kind;
  std::string_view text;
  std::string_view target;
};

/// The first match wins.
constexpr auto signatures = std::to_array<Signature>({
    {DeviceKind::Cpu, "Xeon Phi", "phi"},
    {DeviceKind::Cpu, "", "cpu"},
    {DeviceKind::Gpu, "Mali", "mali"},
    {DeviceKind::Accelerator, "FPGA", "fpga"},
    {DeviceKind::Accelerator, "Xilinx", "fpga"},
    {DeviceKind::Accelerator, "Many Integrated Core", "phi"},
});

} // namespace

std::span<const Target> allTargets() {
  static const std::vector<Target> targets = {
      {.name = "cpu",
       .mapping = Mapping::Tasks,
       .vectorUnits = {{.bytes = 64, .registers = 32}, {.bytes = 32, .registers = 16}},
       .l1Bytes = 32 * KiB,
       .l2Bytes = 512 * KiB,
       .nearest = {"phi", "mali", "gpu", "fpga"}},
      {.name = "gpu",
       .mapping = Mapping::Grid,
       .groupSize = 128,
       .groupsPerUnit = 16,
       .nearest = {"mali", "cpu", "phi", "fpga"}},
      {.name = "mali",
       .mapping = Mapping::Grid,
       .groupSize = 32,
       .groupsPerUnit = 32,
       .nearest = {"gpu", "cpu", "phi", "fpga"}},
      {.name = "fpga", .mapping = Mapping::SingleItem, .nearest = {"cpu", "phi", "mali", "gpu"}},
      {.name = "phi",
       .mapping = Mapping::Tasks,
       .vectorUnits = {{.bytes = 64, .registers = 32}},
       .l1Bytes = 16 * KiB,
       .l2Bytes = 128 * KiB,
       .nearest = {"cpu", "mali", "gpu", "fpga"}},
  };
  return targets;
}

const Target *findTarget(std::string_view name) {
  auto found = std::ranges::find(allTargets(), name, &Target::name);
  return found == allTargets().end() ? nullptr : &*found;
}

Target forHost(Target target, std::string_view architecture) {
  if (target.name == "cpu" && architecture != "x86_64")
    target.vectorUnits = {{.bytes = 16, .registers = 32}};
  return target;
}

const Target &classify(DeviceKind kind, std::string_view description) {
  for (const Signature &signature : signatures)
    if (signature.kind == kind && description.find(signature.text) != std::string_view::npos)
      return *findTarget(signature.target);
  return *findTarget("gpu");
}

} // namespace aclang::targets
