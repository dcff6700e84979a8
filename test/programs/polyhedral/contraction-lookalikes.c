// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// Nests that resemble a matrix product, and would go wrong if they were run as a plain one.
#include "Inputs/compare.h"

// The scalar starts again in each round of an outer sum.
// CHECK: launch sumRestarts_line{{[0-9]+}}_{{tiled|contraction}}
static void sumRestarts(int n, int m, int p) {
  double *a = ARRAY(double, 2 * n * p), *b = ARRAY(double, 2 * p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int l = 0; l < 2; l++) {
        double sum = 0;
        for (int k = 0; k < p; k++)
          sum += a[(l * n + i) * p + k] * b[(l * p + k) * m + j];
        c[i * m + j] += sum;
      }
}

// Points outside the triangle keep their scalar's first value.
// CHECK: launch sumInTriangleOnly_line{{[0-9]+}}_{{tiled|contraction}}
static void sumInTriangleOnly(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 1;
      if (j <= i)
        for (int k = 0; k < p; k++)
          sum += a[i * p + k] * b[k * m + j];
      c[i * m + j] = sum;
    }
}

// CHECK: launch temporaryAcrossSum_line{{[0-9]+}}_{{tiled|contraction}}
static void temporaryAcrossSum(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
  double *d = ARRAY(double, n * m), *e = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int l = 0; l < 2; l++) {
        double step = d[i * m + j] + l;
        for (int k = 0; k < p; k++)
          c[i * m + j] += a[i * p + k] * b[k * m + j];
        e[i * m + j] += step;
      }
}

// CHECK: launch sumEndsAtRow_line{{[0-9]+}}_{{tiled|contraction}}
static void sumEndsAtRow(int n, int m, int p) {
  double *a = ARRAY(double, n * n), *b = ARRAY(double, n * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k <= i; k++)
        c[i * m + j] += a[i * n + k] * b[k * m + j];
}

// CHECK: launch skipsDiagonal_line{{[0-9]+}}_{{tiled|contraction}}
static void skipsDiagonal(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (i != j)
        for (int k = 0; k < p; k++)
          c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: launch readsItsOutput_line{{[0-9]+}}_{{tiled|contraction}}
static void readsItsOutput(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, m * m), *c = ARRAY(unsigned, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < j; k++)
        c[i * m + j] += c[i * m + k] * a[k * m + j];
}

// CHECK: launch dividesWhereItMay_line{{[0-9]+}}_{{tiled|contraction}}
static void dividesWhereItMay(int n, int m, int p) {
  int *a = ARRAY(int, n * p), *b = ARRAY(int, p * m), *c = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        if (b[k * m + j] != 0)
          c[i * m + j] += 12 * a[i * p + k] / b[k * m + j];
}

// CHECK: launch chained_line{{[0-9]+}}_contraction
static void chained(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
  double *d = ARRAY(double, m * p), *e = ARRAY(double, n * p);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
    for (int j = 0; j < p; j++)
      for (int k = 0; k < m; k++)
        e[i * p + j] += c[i * m + k] * d[k * p + j];
  }
}

NESTS(NEST(sumRestarts), NEST(sumInTriangleOnly), NEST(temporaryAcrossSum), NEST(sumEndsAtRow),
      NEST(skipsDiagonal), NEST(readsItsOutput), NEST(dividesWhereItMay), NEST(chained));
SIZES({0, 0, 0}, {0, 5, 5}, {5, 0, 5}, {5, 5, 0}, {1, 1, 1}, {6, 8, 9}, {7, 9, 2}, {50, 13, 257},
      {37, 29, 19});
