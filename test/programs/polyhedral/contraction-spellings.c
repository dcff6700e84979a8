// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// A matrix product gets register blocks however it is spelled.
#include "Inputs/compare.h"

// CHECK: launch transposedOperands_line{{[0-9]+}}_contraction
static void transposedOperands(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[j * n + i] -= a[k * n + i] * b[j * p + k];
}

// CHECK: launch throughScalar_line{{[0-9]+}}_contraction
static void throughScalar(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
  double alpha = 2, beta = 3;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++)
        sum += a[i * p + k] * b[k * m + j];
      c[i * m + j] = alpha * sum + beta * c[i * m + j];
    }
}

// CHECK: launch scaledFirst_line{{[0-9]+}}_contraction
static void scaledFirst(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
  double alpha = 2;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      c[i * m + j] *= 3;
    for (int k = 0; k < p; k++) {
      double left = alpha * a[i * p + k];
      for (int j = 0; j < m; j++)
        c[i * m + j] += left * b[k * m + j];
    }
  }
}

// CHECK: launch rowPointers_line{{[0-9]+}}_contraction
static void rowPointers(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    double *out = c + i * m;
    const double *left = &a[i * p];
    for (int k = 0; k < p; k++) {
      const double *right = b + k * m;
      for (int j = 0; j < m; j++)
        out[j] += left[k] * right[j];
    }
  }
}

// CHECK: launch variableLengthRows_line{{[0-9]+}}_contraction
static void variableLengthRows(int n, int m, int p) {
  double (*a)[p + 1] = ARRAY(double, n * (p + 1));
  double (*b)[m + 2] = ARRAY(double, p * (m + 2));
  double (*c)[m + 3] = ARRAY(double, n * (m + 3));
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      c[i][j] = 1;
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
    }
}

// CHECK: launch fixedRows_line{{[0-9]+}}_contraction
static void fixedRows(int n, int m, int p) {
  float (*a)[260] = ARRAY(float, n * 260);
  float (*b)[30] = ARRAY(float, p * 30);
  float (*c)[30] = ARRAY(float, n * 30);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i][j] += a[i][k] * b[k][j];
}

// CHECK: launch sizeIndices_line{{[0-9]+}}_contraction
static void sizeIndices(int n, int m, int p) {
  int *a = ARRAY(int, n * p), *b = ARRAY(int, p * m), *c = ARRAY(int, n * m);
  size_t rows = n, columns = m, depth = p;
#pragma omp target teams distribute parallel for
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++)
      for (size_t k = 0; k < depth; k++)
        c[i * columns + j] += a[i * depth + k] * b[k * columns + j];
}

// CHECK: launch fromOne_line{{[0-9]+}}_contraction
static void fromOne(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 1; i <= n; i++)
    for (int j = 1; j <= m; j++)
      for (int k = 1; k <= p; k++)
        c[(i - 1) + (j - 1) * n] += a[(i - 1) + (k - 1) * n] * b[(k - 1) + (j - 1) * p];
}

// CHECK: launch narrowOperands_line{{[0-9]+}}_contraction
static void narrowOperands(int n, int m, int p) {
  signed char *a = ARRAY(signed char, n * p), *b = ARRAY(signed char, p * m);
  int *c = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: launch twoUpdates_line{{[0-9]+}}_contraction
static void twoUpdates(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) {
        c[i * m + j] += a[i * p + k] * b[j * p + k];
        c[i * m + j] -= a[k * n + i] * b[k * m + j];
      }
}

// CHECK: launch twoUpdatesOfScalar_line{{[0-9]+}}_contraction
static void twoUpdatesOfScalar(int n, int m, int p) {
  int *a = ARRAY(int, n * p), *b = ARRAY(int, p * m), *c = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      int sum = 0;
      for (int k = 0; k < p; k++) {
        sum += a[i * p + k] * b[k * m + j];
        sum ^= a[i * p + k] + b[k * m + j];
      }
      c[i * m + j] = sum;
    }
}

NESTS(NEST(transposedOperands), NEST(throughScalar), NEST(scaledFirst), NEST(rowPointers),
      NEST(variableLengthRows), NEST(fixedRows), NEST(sizeIndices), NEST(fromOne),
      NEST(narrowOperands), NEST(twoUpdates), NEST(twoUpdatesOfScalar));
SIZES({0, 0, 0}, {0, 5, 5}, {5, 0, 5}, {5, 5, 0}, {1, 1, 1}, {6, 8, 9}, {7, 9, 2}, {50, 13, 257},
      {37, 29, 19});
