// RUN: %aclang %offload -O2 --offload-arch=cpu --emit=opencl %s -o - | FileCheck %s
// RUN: %aclang %offload -O2 %s -o %t && %on-device %t
// Lanes wait for a long recurrence together, which repays scattering, also with narrow vectors.
// CHECK: kernel void {{.*}}_v32(
// CHECK: static void aclang_{{.*}}_v32(
// CHECK: double{{4|8|16}} x
#include "check.h"

enum { Walkers = 40, Steps = 200, Bins = 16 };

#pragma omp declare target
static void walk(int walker, int steps, double *visits) {
  double x = walker + 1;
  for (int step = 0; step < steps; step++) {
    x = 171 * x + 7;
    x -= 1024 * (double)(int)(x * 0x1p-10);
    x = 29 * x + 3;
    x -= 1024 * (double)(int)(x * 0x1p-10);
    if (x < 512) {
      visits[(int)x % Bins * Walkers + walker] += 1;
      visits[(int)x / 32 * Walkers + walker] += x;
    }
  }
}
#pragma omp end declare target

int main(int count, char **arguments) {
  static double visits[Bins * Walkers], expected[Bins * Walkers];
  int steps = Steps * count;
#pragma omp target teams distribute parallel for map(visits)
  for (int walker = 0; walker < Walkers; walker++)
    walk(walker, steps, visits);
  for (int walker = 0; walker < Walkers; walker++)
    walk(walker, steps, expected);
  for (int i = 0; i < Bins * Walkers; i++)
    EXPECT(visits[i] == expected[i]);
}
