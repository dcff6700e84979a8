// A contraction, a stencil and a sum down columns, for tests that vary the sizes and the flags.
#include "compare.h"

static void product(int n, int m, int p) {
  double *a = ARRAY(double, n *p), *b = ARRAY(double, p *m), *c = ARRAY(double, n *m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

static void stencil(int n, int m, int p) {
  double *a = ARRAY(double, n *m), *b = ARRAY(double, n *m);
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < m - 1; j++)
      b[i * m + j] =
          a[(i - 1) * m + j] + a[(i + 1) * m + j] + a[i * m + j - 1] - 2 * a[i * m + j + 1];
}

static void columnSums(int n, int m, int p) {
  float *a = ARRAY(float, p *m), *y = ARRAY(float, m);
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; j++) {
    float sum = y[j];
    for (int k = 0; k < p; k++)
      sum += a[k * m + j];
    y[j] = 2 * sum;
  }
}

NESTS(NEST(product), NEST(stencil), NEST(columnSums));
