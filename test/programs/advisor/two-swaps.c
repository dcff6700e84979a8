// RUN: %advisor %s --model %S/Inputs/model-v1.json --variant 1 -o %t.c && FileCheck %s < %t.c
// RUN: %aclang %offload -O2 %t.c -o %t && %on-device %t
// RUN: %stock-clang %t.c -o %t && env OMP_TARGET_OFFLOAD=mandatory %t
// Only pointers that take each other's values have a length in common.
// CHECK: {{^ *}}#pragma omp target data {{.*}}c[0:m]
#include "check.h"

static double count(int n, double *a, double *b, int m, double *c, double *d) {
  for (int step = 0; step < 100; step++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      b[i] = a[i] + 1;
#pragma omp parallel for
    for (int i = 0; i < m; i++)
      d[i] = c[i] + 2;
    double *old = a;
    a = b;
    b = old;
    old = c;
    c = d;
    d = old;
  }
  return a[n - 1] + c[m - 1];
}

int main(void) {
  int n = 200000;
  double c[4] = {0}, d[4] = {0};
  EXPECT(count(n, calloc(n, sizeof(double)), calloc(n, sizeof(double)), 4, c, d) == 300);
}
