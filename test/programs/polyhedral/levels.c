// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload -fopt-poly=none %s %t.o -o %t
// RUN: %on-device --general %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=tile %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=stripmine %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=vectorize %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=all %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// Every level gives the sequential result, on either side of each vector length.
#include "Inputs/compare.h"

static void product(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

static void stencil(int n, int m, int p) {
  double *a = ARRAY(double, n * m), *b = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      b[i * m + j] =
          a[(i - 1) * m + j] + a[(i + 1) * m + j] + a[i * m + j - 1] - 2 * a[i * m + j + 1];
}

static void columnSums(int n, int m, int p) {
  float *a = ARRAY(float, p * m), *y = ARRAY(float, m);
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; j++) {
    float sum = y[j];
    for (int k = 0; k < p; k++)
      sum += a[k * m + j];
    y[j] = 2 * sum;
  }
}

NESTS(NEST(product), NEST(stencil), NEST(columnSums));
SIZES({0, 0, 0}, {0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {1, 1, 1}, {3, 3, 3}, {4, 4, 4}, {5, 5, 5},
      {3, 6, 2}, {7, 7, 7}, {8, 8, 8}, {9, 9, 9}, {15, 15, 15}, {16, 16, 16}, {17, 17, 17},
      {63, 63, 5}, {64, 64, 5}, {65, 65, 5}, {3, 2047, 3}, {3, 4097, 3});
