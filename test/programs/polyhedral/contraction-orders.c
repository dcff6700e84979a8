// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// A matrix product gets register blocks in all six orders of its loops.
#include "Inputs/compare.h"

// CHECK: launch ijk_line{{[0-9]+}}_contraction
static void ijk(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: launch ikj_line{{[0-9]+}}_contraction
static void ikj(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < p; k++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: launch jik_line{{[0-9]+}}_contraction
static void jik(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; j++)
    for (int i = 0; i < n; i++)
      for (int k = 0; k < p; k++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: launch jki_line{{[0-9]+}}_contraction
static void jki(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for
  for (int j = 0; j < m; j++)
    for (int k = 0; k < p; k++)
      for (int i = 0; i < n; i++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

// CHECK: launch kijSequential_line{{[0-9]+}}_contraction
static void kijSequential(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target
  for (int k = 0; k < p; k++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
  }
}

// CHECK: launch kjiReduction_line{{[0-9]+}}_contraction
static void kjiReduction(int n, int m, int p) {
  double *a = ARRAY(double, n * p), *b = ARRAY(double, p * m), *c = ARRAY(double, n * m);
#pragma omp target teams distribute parallel for reduction(+ : c[0 : n * m])
  for (int k = 0; k < p; k++)
    for (int j = 0; j < m; j++)
      for (int i = 0; i < n; i++)
        c[i * m + j] += a[i * p + k] * b[k * m + j];
}

NESTS(NEST(ijk), NEST(ikj), NEST(jik), NEST(jki), NEST(kijSequential), NEST(kjiReduction));
SIZES({0, 0, 0}, {0, 5, 5}, {5, 0, 5}, {5, 5, 0}, {1, 1, 1}, {6, 8, 9}, {7, 9, 2}, {50, 13, 257},
      {37, 29, 19});
