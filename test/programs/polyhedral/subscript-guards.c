// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -o %t
// RUN: %on-device --general %t general
// RUN: %on-device --tuned %t tuned 2> %t.log
// RUN: FileCheck %s < %t.log
// Subscripts that run into the next row, or wrap around, send a nest to its general kernel.
#include "Inputs/compare.h"

/// The parallel loop has one iteration, so the rows may overlap without a race.
static void sweep(int n, int m, int stride) {
  unsigned *block = ARRAY(unsigned, 2 * n * m);
  unsigned *a = block + n * m;
#pragma omp target teams distribute parallel for
  for (int t = 0; t < 1; t++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < m; j++)
        a[i * stride + j] = 3 * a[i * stride + j] + i;
}

static void shiftBytes(int n, int shift) {
  int *a = ARRAY(int, 256);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    a[(unsigned char)(i + shift)] += i;
}

static void shiftUnsigned(unsigned n, unsigned shift) {
  int *a = ARRAY(int, n + 4);
#pragma omp target teams distribute parallel for
  for (unsigned i = 1; i <= n; i++)
    a[i + shift] += i;
}

static void generalRowsOverlap(int n, int m, int p) { sweep(n, m, m - 1); }

static void generalRowsCoincide(int n, int m, int p) { sweep(n, m, 0); }

static void generalRowsRunBackwards(int n, int m, int p) { sweep(n, m, -1); }

static void generalByteWraps(int n, int m, int p) { shiftBytes(m, 257 - m); }

static void generalUnsignedWraps(int n, int m, int p) { shiftUnsigned(m, -1u); }

// In the first row the inner loop starts at UINT_MAX, and is empty.
static void generalBoundWraps(int n, int m, int p) {
  int *a = ARRAY(int, n + 1), *b = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (unsigned i = 0; i < n; i++)
    for (unsigned j = i - 1; j < i + 1; j++)
      b[i] += a[j];
}

// CHECK: launch sweep_line{{[0-9]+}}_tiled
static void tunedRowsTouch(int n, int m, int p) { sweep(n, m, m); }

// CHECK: launch shiftBytes_line{{[0-9]+}}_tiled
static void tunedByteFits(int n, int m, int p) { shiftBytes(m, 256 - m); }

// CHECK: launch shiftUnsigned_line{{[0-9]+}}_tiled
static void tunedUnsignedFits(int n, int m, int p) { shiftUnsigned(m, 3); }

// Only what is written needs its rows apart.
// CHECK: launch tunedInputRowsOverlap_line{{[0-9]+}}_tiled
static void tunedInputRowsOverlap(int n, int m, int p) {
  int *a = ARRAY(int, n * 2 + m), *b = ARRAY(int, n * m);
  int stride = 2;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      b[i * m + j] = a[i * stride + j];
}

// CHECK: launch tunedReversed_line{{[0-9]+}}_tiled
static void tunedReversed(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *b = ARRAY(int, n * m);
  size_t rows = n, columns = m;
#pragma omp target teams distribute parallel for
  for (size_t i = 0; i < rows; i++)
    for (size_t j = 0; j < columns; j++)
      b[(rows - 1 - i) * columns + (columns - 1 - j)] = a[i * columns + j];
}

// CHECK: launch tunedNegativeCounters_line{{[0-9]+}}_tiled
static void tunedNegativeCounters(int n, int m, int p) {
  int *a = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = -n; i < 0; i++)
    for (int j = -3; j < m - 3; j++)
      a[(i + n) * m + j + 3] += i * j;
}

NESTS(NEST(generalRowsOverlap), NEST(generalRowsCoincide), NEST(generalRowsRunBackwards),
      NEST(generalByteWraps), NEST(generalUnsignedWraps), NEST(generalBoundWraps),
      NEST(tunedRowsTouch), NEST(tunedByteFits), NEST(tunedUnsignedFits),
      NEST(tunedInputRowsOverlap), NEST(tunedReversed), NEST(tunedNegativeCounters));
SIZES({37, 35});
