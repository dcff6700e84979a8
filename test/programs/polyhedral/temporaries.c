// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// A temporary keeps the value that it had where it was set, however its uses are rearranged.
#include "Inputs/compare.h"

// CHECK: launch swapThroughRowPointer_line{{[0-9]+}}_tiled
static void swapThroughRowPointer(int n, int m, int p) {
  double *a = ARRAY(double, n * (m + 2));
  int *strides = ARRAY(int, p + 2);
#pragma omp target
  strides[p + 1] = m + 2;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    int which = p + 1;
    double *row = a + i * strides[which];
    double kept = row[0];
    row[0] = row[1];
    row[1] = kept;
  }
}

// CHECK: launch oneAddressSpelledTwice_line{{[0-9]+}}_tiled
static void oneAddressSpelledTwice(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, n + p + 1), *b = ARRAY(unsigned, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    int start = p + 1;
    int kept = ((int *)(a + (p + 1)))[i];
    ((int *)(a + start))[i] = 0;
    b[i] = kept;
  }
}

// CHECK: launch countersDeclaredOutside_line{{[0-9]+}}_contraction
static void countersDeclaredOutside(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
  int i, j, k;
  double left;
#pragma omp target teams distribute parallel for
  for (i = 0; i < n; i++) {
    for (j = 0; j < m; j++)
      c[i * m + j] *= 2;
    for (k = 0; k < p; k++) {
      left = a[i * p + k];
      for (j = 0; j < m; j++)
        c[i * m + j] += left * b[k * m + j];
    }
  }
}

// CHECK: launch counterReadAfterItsLoop_line{{[0-9]+}}_tiled
static void counterReadAfterItsLoop(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *b = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    int j;
    for (j = 2; j < m; j++)
      a[i * m + j]++;
    b[i] = j;
  }
}

// CHECK: launch keptAcrossContraction_line{{[0-9]+}}_contraction
static void keptAcrossContraction(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      _Bool wasNegative = c[i * m + j] < 0;
      float weights[2] = {1, 2};
      c[i * m + j] = 0;
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
      if (wasNegative)
        c[i * m + j] += weights[j & 1];
    }
}

// CHECK: launch flagForEachColumn_line{{[0-9]+}}_tiled
static void flagForEachColumn(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *b = ARRAY(int, m);
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; j++) {
    _Bool found = 0;
    for (int i = 0; i < n; i++)
      found = found || a[i * m + j] == 4;
    b[j] = found;
  }
}

NESTS(NEST(swapThroughRowPointer), NEST(oneAddressSpelledTwice), NEST(countersDeclaredOutside),
      NEST(counterReadAfterItsLoop), NEST(keptAcrossContraction), NEST(flagForEachColumn));
SIZES({0, 0, 0}, {0, 5, 5}, {5, 0, 5}, {5, 5, 0}, {1, 1, 1}, {6, 8, 9}, {7, 9, 2}, {50, 13, 257},
      {37, 29, 19});
