// RUN: %aclangxx -std=c++20 -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// A 'static' variable has one copy on the device, which is set up once and outlives a region.
#include "check.h"

#include <atomic>

namespace {

template <class Number> Number ticket() {
  static std::atomic<Number> next = 10;
  return next++;
}

int firstArgument(int given) {
  static int first = given + ticket<short>();
  return first;
}

int tally(int kind) {
  switch (kind) {
    static int counts[2] = {100};
  case 0:
    return ++counts[0];
  default:
    return counts[1] += 2;
  }
}

int visit() {
  int seen = 0;
#pragma omp target map(seen)
  {
    static int visits;
    seen = ++visits;
  }
  return seen;
}

} // namespace

int main() {
  EXPECT(ticket<int>() == 10);
  int taken[500] = {}, firsts = 0;
#pragma omp target teams distribute parallel for map(taken) reduction(+ : firsts)
  for (int i = 0; i < 500; ++i) {
    ++taken[ticket<int>() - 10];
    firsts += firstArgument(5);
  }
  for (int each : taken)
    EXPECT(each == 1);
  EXPECT(firsts == 500 * 15);

#pragma omp target map(taken)
  {
    taken[0] = ticket<int>();
    taken[1] = ticket<short>();
    taken[2] = firstArgument(0);
    for (int i = 0; i < 4; ++i)
      taken[3 + i % 2] = tally(i % 2);
  }
  EXPECT(taken[0] == 510 && taken[1] == 11 && taken[2] == 15 && taken[3] == 102 && taken[4] == 4);
  EXPECT(ticket<int>() == 11 && visit() == 1 && visit() == 2);
}
