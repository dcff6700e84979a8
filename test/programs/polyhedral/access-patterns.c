// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// Nests with no contraction are tiled, in whichever direction they walk through memory.
#include "Inputs/compare.h"

// CHECK: launch stencil3d_line{{[0-9]+}}_tiled
static void stencil3d(int n, int m, int p) {
  float *a = ARRAY(float, n * m * 6), *b = ARRAY(float, n * m * 6);
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 1; i < 5; i++)
    for (int j = 1; j < n - 1; j++)
      for (int k = 1; k < m - 1; k++)
        b[(i * n + j) * m + k] =
            a[((i - 1) * n + j) * m + k] + a[(i * n + j + 1) * m + k] - a[(i * n + j) * m + k - 1];
}

// CHECK: launch smallFilter_line{{[0-9]+}}_tiled
static void smallFilter(int n, int m, int p) {
  float *a = ARRAY(float, (n + 2) * (m + 2)), *w = ARRAY(float, 9), *b = ARRAY(float, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      float sum = 0;
      for (int u = 0; u < 3; u++)
        for (int v = 0; v < 3; v++)
          sum += w[u * 3 + v] * a[(i + u) * (m + 2) + j + v];
      b[i * m + j] = sum;
    }
}

// CHECK: launch transpose_line{{[0-9]+}}_tiled
static void transpose(int n, int m, int p) {
  double *a = ARRAY(double, n * m), *b = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[j * n + i] = a[i * m + j];
}

// CHECK: launch transposeInPlace_line{{[0-9]+}}_tiled
static void transposeInPlace(int n, int m, int p) {
  double *a = ARRAY(double, n * n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < i; j++) {
      double kept = a[i * n + j];
      a[i * n + j] = a[j * n + i];
      a[j * n + i] = kept;
    }
}

// CHECK: launch matrixVector_line{{[0-9]+}}_tiled
static void matrixVector(int n, int m, int p) {
  double *a = ARRAY(double, n * m), *x = ARRAY(double, m), *y = ARRAY(double, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      y[i] += a[i * m + j] * x[j];
}

// CHECK: launch transposedMatrixVector_line{{[0-9]+}}_tiled
static void transposedMatrixVector(int n, int m, int p) {
  double *a = ARRAY(double, n * m), *x = ARRAY(double, n), *y = ARRAY(double, m);
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; j++) {
    y[j] = 1;
    for (int i = 0; i < n; i++)
      y[j] += a[i * m + j] * x[i];
  }
}

// CHECK: launch gather_line{{[0-9]+}}_tiled
static void gather(int n, int m, int p) {
  int *index = ARRAY(int, n);
  double *a = ARRAY(double, 8), *b = ARRAY(double, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    b[i] = a[index[i] + 3];
}

// CHECK: launch interleaved_line{{[0-9]+}}_tiled
static void interleaved(int n, int m, int p) {
  float *a = ARRAY(float, 2 * n), *b = ARRAY(float, 2 * n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    b[2 * i] = a[2 * i + 1];
    b[2 * i + 1] += a[2 * i];
  }
}

// CHECK: launch prefixSumsOfRows_line{{[0-9]+}}_tiled
static void prefixSumsOfRows(int n, int m, int p) {
  int *a = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < m; j++)
      a[i * m + j] += a[i * m + j - 1];
}

// CHECK: launch prefixSumsOfColumns_line{{[0-9]+}}_tiled
static void prefixSumsOfColumns(int n, int m, int p) {
  int *a = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; j++)
    for (int i = 1; i < n; i++)
      a[i * m + j] += a[(i - 1) * m + j];
}

// CHECK: launch countsDown_line{{[0-9]+}}_tiled
static void countsDown(int n, int m, int p) {
  int *a = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = n - 1; i >= 0; i--)
    for (int j = m - 2; j >= 0; j--)
      a[i * m + j] += a[i * m + j + 1];
}

// CHECK: launch shiftedSiblings_line{{[0-9]+}}_tiled
static void shiftedSiblings(int n, int m, int p) {
  int *a = ARRAY(int, n * (m + 1)), *b = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= m; j++)
      a[i * (m + 1) + j] += j;
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[i * (m + 1) + j + 1];
  }
}

// CHECK: launch band_line{{[0-9]+}}_tiled
static void band(int n, int m, int p) {
  int *a = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = i > 2 ? i - 2 : 0; j < (i + 3 < m ? i + 3 : m); j++)
      a[i * m + j] += i - j;
}

NESTS(NEST(stencil3d), NEST(smallFilter), NEST(transpose), NEST(transposeInPlace),
      NEST(matrixVector), NEST(transposedMatrixVector), NEST(gather), NEST(interleaved),
      NEST(prefixSumsOfRows), NEST(prefixSumsOfColumns), NEST(countsDown), NEST(shiftedSiblings),
      NEST(band));
SIZES({0, 0}, {0, 5}, {5, 0}, {1, 1}, {2, 3}, {16, 16, 2}, {65, 63}, {530, 67, 3}, {37, 35});
