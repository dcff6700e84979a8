// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// Contractions other than the plain matrix product get register blocks.
#include "Inputs/compare.h"

#include <math.h>

// CHECK: launch syrk_line{{[0-9]+}}_contraction
static void syrk(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *c = ARRAY(double, n * n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    for (int j = 0; j <= i; j++)
      c[i * n + j] *= 2;
    for (int k = 0; k < p; k++)
      for (int j = 0; j <= i; j++)
        c[i * n + j] += a[i * p + k] * a[j * p + k];
  }
}

// CHECK: launch syr2k_line{{[0-9]+}}_contraction
static void syr2k(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, n * p), *c = ARRAY(double, n * n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      for (int k = 0; k < p; k++)
        c[i * n + j] += a[j * p + k] * b[i * p + k] + b[j * p + k] * a[i * p + k];
}

// CHECK: launch covariance_line{{[0-9]+}}_contraction
static void covariance(int n, int m, int p) {
  double *a = ARRAY(double, p * n), *c = ARRAY(double, n * n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = i; j < n; j++) {
      c[i * n + j] = 0;
      for (int k = 0; k < p; k++)
        c[i * n + j] += a[k * n + i] * a[k * n + j];
      c[j * n + i] = c[i * n + j];
    }
}

// CHECK: launch batched_line{{[0-9]+}}_contraction
static void batched(int n, int m, int p) {
  float *a = ARRAY(float, 3 * n * p), *b = ARRAY(float, 3 * p * m), *c = ARRAY(float, 3 * n * m);
#pragma omp target teams distribute parallel for collapse(2)
  for (int t = 0; t < 3; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        for (int k = 0; k < p; k++)
          c[(t * n + i) * m + j] += a[(t * n + i) * p + k] * b[(t * p + k) * m + j];
}

// CHECK: launch twoSummedIndices_line{{[0-9]+}}_contraction
static void twoSummedIndices(int n, int m, int p) {
  double *a = ARRAY(double, n * 3 * p), *b = ARRAY(double, p * 3 * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int l = 0; l < 3; l++)
        for (int k = 0; k < p; k++)
          c[i * m + j] += a[(i * 3 + l) * p + k] * b[(k * 3 + l) * m + j];
}

// CHECK: launch convolution_line{{[0-9]+}}_contraction
static void convolution(int n, int m, int p) {
  float *image = ARRAY(float, p * 6 * (m + 2)), *weights = ARRAY(float, n * p * 9),
        *out = ARRAY(float, n * 4 * m);
#pragma omp target teams distribute parallel for
  for (int f = 0; f < n; f++)
    for (int y = 0; y < 4; y++)
      for (int x = 0; x < m; x++) {
        float sum = 1;
        for (int c = 0; c < p; c++)
          for (int u = 0; u < 3; u++)
            for (int v = 0; v < 3; v++)
              sum +=
                  weights[((f * p + c) * 3 + u) * 3 + v] * image[(c * 6 + y + u) * (m + 2) + x + v];
        out[(f * 4 + y) * m + x] = sum > 0 ? sum : 0;
      }
}

// CHECK: launch minPlus_line{{[0-9]+}}_contraction
static void minPlus(int n, int m, int p) {
  int *a = ARRAY(int, n * p), *b = ARRAY(int, p * m), *c = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++) {
        int through = a[i * p + k] + b[k * m + j];
        if (through < c[i * m + j])
          c[i * m + j] = through;
      }
}

// CHECK: launch distances_line{{[0-9]+}}_contraction
static void distances(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, m * p), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < p; k++) {
        double d = a[i * p + k] - b[j * p + k];
        sum += d * d;
      }
      c[i * m + j] = sqrt(sum);
    }
}

NESTS(NEST(syrk), NEST(syr2k), NEST(covariance), NEST(batched), NEST(twoSummedIndices),
      NEST(convolution), NEST(minPlus), NEST(distances));
SIZES({0, 0, 0}, {0, 5, 5}, {5, 0, 5}, {5, 5, 0}, {1, 1, 1}, {6, 8, 9}, {7, 9, 2}, {50, 13, 257},
      {37, 29, 19});
