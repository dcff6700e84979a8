#include "targets/Target.h"

#include <gtest/gtest.h>

using namespace aclang::targets;

TEST(Targets, DevicesAreClassifiedByKindAndName) {
  EXPECT_EQ(classify(DeviceKind::Cpu, "pthread-haswell").name, "cpu");
  EXPECT_EQ(classify(DeviceKind::Gpu, "ARM Platform: Mali-G78").name, "mali");
  EXPECT_EQ(classify(DeviceKind::Gpu, "NVIDIA H100").name, "gpu");
  EXPECT_EQ(classify(DeviceKind::Accelerator, "Intel(R) FPGA Emulation Device").name, "fpga");
}

TEST(Targets, EveryClassCanFallBackOnEveryOther) {
  for (const Target &target : allTargets()) {
    EXPECT_EQ(target.nearest.size(), allTargets().size() - 1);
    for (std::string_view name : target.nearest)
      EXPECT_NE(findTarget(name), nullptr) << name;
  }
}
