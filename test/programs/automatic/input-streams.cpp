// RUN: %aclangxx -O2 %auto %s -o %t
// RUN: %own-memory ACLANG_LOG=verbose %on-device %t %t.data 2>&1 | FileCheck %s
// Reading a file leaves other arrays on the device, and replaces the one that it fills.
// CHECK-NOT: all data returns
#include "check.h"

#include <fstream>

constexpr int N = 1000;
static int input[N], sums[N];

__attribute__((noinline)) void add() {
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    sums[i] += input[i];
    input[i] = -1;
  }
}

int main(int, char **arguments) {
  for (int i = 0; i < N; i++)
    input[i] = i;
  std::ofstream(arguments[1]).write(reinterpret_cast<char *>(input), sizeof input);
  for (int turn = 0; turn < 3; turn++) {
    std::ifstream(arguments[1]).read(reinterpret_cast<char *>(input), sizeof input);
    add();
  }
  for (int i = 0; i < N; i++)
    EXPECT(sums[i] == 3 * i && input[i] == -1);
}
