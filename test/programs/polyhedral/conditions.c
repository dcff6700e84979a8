// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// Vector code does nothing that a condition in the program rules out.
#include "Inputs/compare.h"

// CHECK: launch affineBorder_line{{[0-9]+}}_tiled
static void affineBorder(int n, int m, int p) {
  double *a = ARRAY(double, n * m), *b = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (i > 0 && i < n - 1 && j > 0 && j != m - 1)
        b[i * m + j] = a[(i - 1) * m + j] + a[i * m + j + 1];
      else if (i == j || 2 * i == j)
        b[i * m + j] = 9;
}

// CHECK: launch maskedStore_line{{[0-9]+}}_tiled
static void maskedStore(int n, int m, int p) {
  float *a = ARRAY(float, n), *b = ARRAY(float, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    if (a[i] > 0)
      b[i] = a[i];
}

// CHECK: launch nestedBranches_line{{[0-9]+}}_tiled
static void nestedBranches(int n, int m, int p) {
  double *a = ARRAY(double, n);
  short *b = ARRAY(short, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    double x = a[i];
    if (x > 0) {
      x -= 2;
      if (b[i] < 0)
        b[i] = x;
      else
        x *= 3;
    } else if (i % 3 == 0) {
      x = b[i];
    }
    a[i] = x;
  }
}

// CHECK: launch guardedDivision_line{{[0-9]+}}_tiled
static void guardedDivision(int n, int m, int p) {
  int *a = ARRAY(int, n), *b = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    b[i] = a[i] != 0 && 12 / a[i] > 3 ? 100 % a[i] : b[i];
}

// The index is far outside the array wherever the condition fails.
// CHECK: launch guardedGather_line{{[0-9]+}}_tiled
static void guardedGather(int n, int m, int p) {
  long *a = ARRAY(long, n), *b = ARRAY(long, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    long at = a[i] > 0 ? i : 1L << 40;
    if (at < n)
      b[i] = a[at];
  }
}

static void guardedInvariantDivision(int n, int m, int p) {
  int *a = ARRAY(int, 2 * n), *b = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    b[i] = p != 0 ? a[i + n / p] : 7;
}

static void guardedInvariantLoad(int n, int m, int p) {
  int *a = ARRAY(int, n + 8), *b = ARRAY(int, n);
  int *offset = p != 0 ? a : NULL;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    b[i] = offset != NULL ? a[i + 3 + *offset] : a[i];
}

// CHECK: launch lanesLeaveLoopsApart_line{{[0-9]+}}_tiled
static void lanesLeaveLoopsApart(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *b = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    int j = 0;
    while (j < m && a[i * m + j] != 4)
      j++;
    b[i] = j;
    for (int k = 0; k < m; k++) {
      if (a[i * m + k] == 0)
        break;
      b[i] += a[i * m + k];
    }
  }
}

// CHECK: launch switches_line{{[0-9]+}}_tiled
static void switches(int n, int m, int p) {
  int *a = ARRAY(int, n), *b = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    switch (a[i]) {
    case 0:
      b[i] = 5;
      break;
    case 1:
      b[i] += 2;
    default:
      b[i] *= 3;
    }
}

NESTS(NEST(affineBorder), NEST(maskedStore), NEST(nestedBranches), NEST(guardedDivision),
      NEST(guardedGather), NEST(guardedInvariantDivision), NEST(guardedInvariantLoad),
      NEST(lanesLeaveLoopsApart), NEST(switches));
SIZES({0, 0}, {0, 5}, {5, 0}, {1, 1}, {2, 3}, {16, 16, 2}, {65, 63}, {530, 67, 3}, {37, 35});
