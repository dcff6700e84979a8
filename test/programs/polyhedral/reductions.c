// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// Reductions are split over tiles and lanes, and start from the variable's value.
#include "Inputs/compare.h"

// CHECK: launch dot_line{{[0-9]+}}_tiled
static void dot(int n, int m, int p) {
  double *a = ARRAY(double, n), *b = ARRAY(double, n);
  double sum = 5;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i] * b[i];
  result(sum);
}

// CHECK: launch extremes_line{{[0-9]+}}_tiled
static void extremes(int n, int m, int p) {
  float *a = ARRAY(float, n * m);
  float low = 1000;
  long high = -100000;
#pragma omp target teams distribute parallel for collapse(2) reduction(min : low)                  \
    reduction(max : high)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      if (a[i * m + j] + i < low)
        low = a[i * m + j] + i;
      long value = a[i * m + j] - 9 - j;
      high = value > high ? value : high;
    }
  result(low);
  result(high);
}

// CHECK: launch bitsAndTruth_line{{[0-9]+}}_tiled
static void bitsAndTruth(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, n);
  unsigned parity = 1, product = 3;
  int all = 1;
#pragma omp target teams distribute parallel for reduction(^ : parity) reduction(* : product)      \
    reduction(&& : all)
  for (int i = 0; i < n; i++) {
    parity ^= a[i] * i;
    product *= a[i] | 1;
    all = all && i != 60;
  }
  result(parity);
  result(product);
  result(all);
}

// CHECK: launch downColumns_line{{[0-9]+}}_tiled
static void downColumns(int n, int m, int p) {
  int *a = ARRAY(int, n * m);
  int count = 0;
#pragma omp target teams distribute parallel for reduction(+ : count)
  for (int j = 0; j < m; j++) {
    int sum = 0;
    for (int i = 0; i < n; i++)
      sum += a[i * m + j];
    if (sum > 0)
      count++;
  }
  result(count);
}

// CHECK: launch innerSimd_line{{[0-9]+}}_tiled
static void innerSimd(int n, int m, int p) {
  float *a = ARRAY(float, n * m), *x = ARRAY(float, m), *y = ARRAY(float, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    float sum = y[i];
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < m; j++)
      sum += a[i * m + j] * x[j];
    y[i] = sum;
  }
}

// CHECK: launch atBothLevels_line{{[0-9]+}}_tiled
static void atBothLevels(int n, int m, int p) {
  int *a = ARRAY(int, n * m);
  int sum = 7;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++) {
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < m; j++)
      sum += a[i * m + j];
  }
  result(sum);
}

// CHECK: launch sectionOfArray_line{{[0-9]+}}_tiled
static void sectionOfArray(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *sums = ARRAY(int, m + 2);
#pragma omp target teams distribute parallel for reduction(+ : sums[2 : m])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      sums[j + 2] += a[i * m + j];
}

// CHECK: launch afterContraction_line{{[0-9]+}}_contraction
static void afterContraction(int n, int m, int p) {
  double *a = ARRAY(double, n * 9), *b = ARRAY(double, 9 * m);
  double total = 1;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++) {
      double sum = 0;
      for (int k = 0; k < 9; k++)
        sum += a[i * 9 + k] * b[k * m + j];
      total += sum * sum;
    }
  result(total);
}

NESTS(NEST(dot), NEST(extremes), NEST(bitsAndTruth), NEST(downColumns), NEST(innerSimd),
      NEST(atBothLevels), NEST(sectionOfArray), NEST(afterContraction));
SIZES({0, 0}, {0, 5}, {5, 0}, {1, 1}, {2, 3}, {16, 16, 2}, {65, 63}, {530, 67, 3}, {37, 35});
