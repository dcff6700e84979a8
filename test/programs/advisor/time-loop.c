// RUN: %advisor %s -o %t.c | FileCheck %s
// RUN: %aclang %offload -O2 %t.c -o %t && %on-device %t
// RUN: env ACLANG_PROFILE=%t.json %t && FileCheck %s --check-prefix=ONCE < %t.json
// RUN: %stock-clang %t.c -o %t && env OMP_TARGET_OFFLOAD=mandatory %t
// RUN: %advisor --measure --repeats 1 --json %s | %python %S/Inputs/check_json.py --measured
// CHECK: * 1 {{.*}} target data > target teams
// ONCE: "bytes_to_device": 1600000,
#include "check.h"

static double *smooth(int steps, int n, double *now, double *next) {
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for
    for (int i = 1; i < n - 1; i++)
      next[i] = (now[i - 1] + now[i + 1]) / 2 + 1;
    double *old = now;
    now = next;
    next = old;
  }
  return now;
}

int main(void) {
  int n = 100000;
  double *result = smooth(51, n, calloc(n, sizeof(double)), calloc(n, sizeof(double)));
  EXPECT(result[0] == 0 && result[n / 2] == 51);
}
