// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload -fopt-poly=none %s %t.o -o %t
// RUN: %on-device --general %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=vectorize %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=all %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// Each sum takes its terms in the program's order, so every level rounds as `none` does. The
// products are exact, so that fusing them with the additions changes nothing.
#include "Inputs/compare.h"

/// Powers of two so far apart that their sum depends on its order.
static float *spread(int count) {
  float *values = allocate(count + 2 * Margin, sizeof(float));
  for (int i = 0; i < count + 2 * Margin; i++) {
    float sign = nextValue() > 0 ? 1 : -1;
    values[i] = sign * (1 << (nextValue() + 3) * 4);
  }
  sendLastArray();
  return values + Margin;
}

static void product(int n, int m, int p) {
  float *a = spread(n * p);
  float *b = ARRAY(float, p * m), *c = ARRAY(float, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

static void rowSums(int n, int m, int p) {
  float *a = spread(n * p);
  float *y = ARRAY(float, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      y[i] += a[i * p + k];
}

static void columnSums(int n, int m, int p) {
  float *a = spread(p * m);
  float *y = ARRAY(float, m);
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; j++)
    for (int k = 0; k < p; k++)
      y[j] += a[k * m + j];
}

NESTS(NEST(product), NEST(rowSums), NEST(columnSums));
SIZES({19, 35, 600});
