// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload -tile-size=5,11,7 %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -tile-size=1 %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=tile -tile-size=16 %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// Tiles of the sizes that -tile-size gives, with extents on either side of their edges.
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
SIZES({0, 0, 0}, {1, 1, 1}, {4, 10, 6}, {5, 11, 7}, {6, 12, 8}, {7, 13, 6}, {8, 14, 7}, {9, 23, 13},
      {10, 22, 15}, {11, 21, 14}, {15, 17, 16}, {16, 15, 17}, {17, 16, 15}, {18, 19, 33},
      {70, 45, 3});
