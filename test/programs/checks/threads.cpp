// A comparison would undo what another thread stores beside the region.
// RUN: %aclangxx -std=c++20 -O2 %offload -foffload-check=compare --kernel-formats=source %s -o %t
// RUN: %on-device %t && %t 2>&1 | FileCheck %s
// CHECK: warning: {{.*}} is not compared with the host, because other threads may use its data
#include "check.h"

#include <thread>
#include <vector>

int main() {
  constexpr int half = 100000;
  std::vector<int> values(half + half);
  int *a = values.data();
#pragma omp target data map(to : a[0 : half + half])
  {
    std::jthread other([a] {
      for (int i = half; i < half + half; ++i)
        a[i] = 7;
    });
#pragma omp target teams distribute parallel for
    for (int i = 0; i < half; ++i)
      a[i] = 1;
  }
  for (int i = half; i < half + half; ++i)
    EXPECT(a[i] == 7);
}
