// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -o %t
// RUN: %on-device --general %t general
// RUN: %on-device --tuned %t tuned 2> %t.log
// RUN: FileCheck %s < %t.log
// The tuned kernel runs only if what is written is apart from everything else. Rows are independent
// in every case, so the general kernel has one right answer.
#include "Inputs/compare.h"

static void addRows(int n, int m, int stride, double *out, const double *in) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[i * stride + j] += in[i * stride + j];
}

static void multiply(int n, int m, unsigned *c, const unsigned *a, const unsigned *b) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < m; k++)
        c[i * m + j] += a[i * m + k] * b[k * m + j];
}

static void generalSameArray(int n, int m, int p) {
  double *a = ARRAY(double, n * m);
  addRows(n, m, m, a, a);
}

static void generalOutputAhead(int n, int m, int p) {
  double *a = ARRAY(double, n * (m + 1));
  addRows(n, m, m + 1, a + 1, a);
}

static void generalOutputBehind(int n, int m, int p) {
  double *a = ARRAY(double, n * (m + 1));
  addRows(n, m, m + 1, a, a + 1);
}

static void generalOneElementShared(int n, int m, int p) {
  double *a = ARRAY(double, 2 * m);
  addRows(1, m, m, a + m - 1, a);
}

static void generalProductInPlace(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, n * m), *b = ARRAY(unsigned, m * m);
  multiply(n, m, a, a, b);
}

// The loop changes its own bound, through another pointer.
static void generalBoundOverwritten(int n, int m, int p) {
  int *a = ARRAY(int, m + 1);
  int *bound = a + 1;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 1; i++) {
    a[1] = m;
    for (int j = 0; j < *bound; j++)
      a[j] = 1;
  }
}

// CHECK: launch addRows_line{{[0-9]+}}_tiled
static void tunedAdjacentParts(int n, int m, int p) {
  double *a = ARRAY(double, 2 * n * m);
  addRows(n, m, m, a + n * m, a);
}

// CHECK: launch multiply_line{{[0-9]+}}_contraction
static void tunedProductInOneBlock(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, 2 * n * m + m * m);
  multiply(n, m, a + n * m, a, a + 2 * n * m);
}

// CHECK: launch multiply_line{{[0-9]+}}_contraction
static void tunedSameInputTwice(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, m * m), *c = ARRAY(unsigned, m * m);
  multiply(m, m, c, a, a);
}

NESTS(NEST(generalSameArray), NEST(generalOutputAhead), NEST(generalOutputBehind),
      NEST(generalOneElementShared), NEST(generalProductInPlace), NEST(generalBoundOverwritten),
      NEST(tunedAdjacentParts), NEST(tunedProductInOneBlock), NEST(tunedSameInputTwice));
SIZES({37, 35});
