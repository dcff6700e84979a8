#include "oclrt/Intervals.h"
#include "oclrt/automatic/Shadow.h"

#include <gtest/gtest.h>

#include <bitset>
#include <random>

namespace aclang::oclrt::automatic {
namespace {

constexpr size_t space = 64;

std::bitset<space> bitsOf(const std::vector<HostRange> &parts) {
  std::bitset<space> bits;
  for (HostRange part : parts)
    for (uintptr_t at = part.begin; at < part.end(); ++at)
      bits.set(at);
  return bits;
}

TEST(Intervals, AgreeWithASetOfBits) {
  std::mt19937 random(1); // NOLINT(bugprone-random-generator-seed)
  auto anyRange = [&] { return HostRange{random() % (space / 2), random() % (space / 2)}; };
  Intervals intervals;
  std::bitset<space> expected;
  for (int step = 0; step < 2000; ++step) {
    HostRange range = anyRange();
    bool adds = random() % 2 == 0;
    adds ? intervals.add(range) : intervals.remove(range);
    expected = adds ? expected | bitsOf({range}) : expected & ~bitsOf({range});
    HostRange window = anyRange();
    ASSERT_EQ(bitsOf(intervals.within(window)), expected & bitsOf({window}));
    ASSERT_EQ(bitsOf(intervals.gapsIn(window)), ~expected & bitsOf({window}));
  }
}

TEST(Shadow, KeepsTheFlagsOfADistantRangeThatSharesItsCells) {
  constexpr uintptr_t period = uintptr_t{1} << 34;
  HostRange near{4096, 1000};
  HostRange far{3 * period - 1000, 1000 + near.begin + 8};
  Shadow shadow;
  shadow.mark(near, Shadow::OnDevice);
  shadow.mark(far, Shadow::OnDevice);
  shadow.redraw(near, std::array{Shadow::Marked{far, Shadow::OnDevice}});
  EXPECT_TRUE(shadow.mayHave({far.end() - 1, 1}, Shadow::OnDevice));
  EXPECT_FALSE(shadow.mayHave({near.end() - 1, 1}, Shadow::OnDevice));
}

} // namespace
} // namespace aclang::oclrt::automatic
