// RUN: %aclang -O2 %offload --offload-arch=cpu -Minfo %s -lm -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
// RUN: %aclang -O2 %offload --offload-arch=cpu --emit=opencl %s | FileCheck %s --check-prefix=CODE
// Loops that store through an index array, which have no model.
#include "check.h"

#include <math.h>

enum { N = 1003, Bins = 4 };
static int where[N];

static void countInColumns(const double *x, int *counts) {
  // CHECK: indexed-lanes.c:[[@LINE+1]]:{{.*}} vectorized along 'i'
#pragma omp target teams distribute parallel for map(to : x[0 : N]) map(counts[0 : Bins * N])
  for (int i = 0; i < N; i++)
    for (int step = 0; step < 20; step++) {
      double y = sqrt(sqrt(x[i] + step) + 1) + sqrt(x[i]);
      if (step % 5 != 0)
        counts[(int)y % Bins * N + i] += 1;
    }
}

#define STEP(k) out[where[i]] = in[where[i]] * 2 + in[where[i]] + k, last[i] = in[where[i]]

// CODE: *restrict out
static void reread(double *out, const double *in, double *last) {
#pragma omp target teams distribute parallel for map(to : in[0 : N]) map(out[0 : N], last[0 : N])
  for (int i = 0; i < N; i++)
    STEP(1), STEP(2), STEP(3), STEP(4), STEP(5);
}

// An invariant load has a copy, and the loop is not worth vectors.
static void scaled(double *out, const double *in, double *last, int at) {
#pragma omp target teams distribute parallel for map(to : in[0 : N]) map(out[0 : N], last[0 : N])
  for (int i = 0; i < N; i++) {
    double scale = in[at];
    switch (i % 2) {
    case 0:
      STEP(1), STEP(2), STEP(3), STEP(4), STEP(scale);
    }
  }
}

int main(void) {
  static double x[N], out[N], last[N];
  static int counts[Bins * N];
  for (int i = 0; i < N; i++)
    x[i] = i, where[i] = N - 1 - i;

  countInColumns(x, counts);
  for (int i = 0; i < N; i++)
    for (int step = 0; step < 20; step++)
      counts[(int)(sqrt(sqrt(x[i] + step) + 1) + sqrt(x[i])) % Bins * N + i] -= step % 5 != 0;
  for (int i = 0; i < Bins * N; i++)
    EXPECT(counts[i] == 0);

  reread(out, x, last);
  for (int i = 0; i < N; i++)
    EXPECT(out[i] == 3 * i + 5 && last[i] == N - 1 - i);

  scaled(out, x, last, 9);
  for (int i = 0; i < N; i++)
    EXPECT(out[i] == 3 * i + (i % 2 ? 5 : 9));

  // Now each store changes what the next statement loads.
  reread(x, x, last);
  for (int i = 0; i < N; i++)
    EXPECT(x[i] == 243 * i + 179 && last[N - 1 - i] == x[i]);
}
