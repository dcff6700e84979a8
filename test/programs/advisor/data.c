// RUN: %advisor %s | FileCheck %s
// RUN: bash %S/Inputs/every-variant.sh 4 %t.c %advisor %s -- %stock-clang %t.c -o %t -- %t
// RUN: %advisor %s -o %t.c && %aclang %offload -O2 %t.c -o %t && %on-device %t
// RUN: %advisor --measure --repeats 1 %s
// Maps that are easy to get wrong.
#include "check.h"

enum { N = 64 };

struct Grid {
  double *cells;
  int n;
  double step;
};

// CHECK: data.c:[[@LINE+4]]: the loop
// CHECK: target data
static void members(int steps, struct Grid *grid) {
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 0; i < grid->n; i++)
      grid->cells[i] += grid->step;
  }
}

// CHECK: data.c:[[@LINE+4]]: the loop
// CHECK: target data
static void twoLengths(int n, int m, double *a) {
#ifdef _OPENMP
#pragma omp parallel for
#endif
  for (int i = 0; i < n; i++)
    a[i] += 1;
#pragma omp parallel for
  for (int i = 0; i < m; i++)
    a[i] += 2;
}

static void misdeclared(int n, double a[2], const double *weights) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    if (weights == 0 || weights[i] > 0)
      a[i] += 1;
}

static void differences(int n, const double *left, const double *right, double *out) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    out[i] = right[i] - left[i];
}

// CHECK: data.c:[[@LINE+5]]: the loop
// CHECK-NOT: target data
// CHECK: as it is
static void becomesAnAlias(int steps, int n, const double *in, double *out) {
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      out[i] = in[i] + 1;
    in = out;
  }
}

int main(void) {
  double a[N] = {0}, b[N] = {0};
  struct Grid grid = {a, N, 2};
  members(3, &grid);
  EXPECT(a[N - 1] == 6);
  twoLengths(N / 2, N, a);
  EXPECT(a[0] == 9 && a[N - 1] == 8);
  misdeclared(N, a, 0);
  EXPECT(a[N - 1] == 9);
  differences(N - 1, a, a + 1, b);
  EXPECT(b[N / 2 - 1] == -1);
  becomesAnAlias(3, N, a, b);
  EXPECT(b[0] == 13);
}
