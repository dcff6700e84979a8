// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 -fopenacc %s %t.o -o %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: %on-device %t
// A loop that is promised independent, and provably is not, gets a warning and runs in order.
#include "../polyhedral/Inputs/compare.h"

static void recurrence(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, n);
  // CHECK: .c:[[#@LINE+1]]:{{.*}} warning: this loop is not independent: an iteration reads a value of 'a' that an earlier one wrote
#pragma acc kernels loop independent
  for (int i = 1; i < n; i++)
    a[i] += 3 * a[i - 1];
}

static void onlyTheOuterLoop(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, n * m);
  // CHECK: .c:[[#@LINE+1]]:{{.*}} warning: this loop is not independent: {{.*}} 'a'
#pragma acc parallel loop
  for (int i = 1; i < n; i++)
#pragma acc loop
    for (int j = 0; j < m; j++)
      a[i * m + j] += 3 * a[(i - 1) * m + j];
}

static void onlyTheInnerLoop(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, n * m), *hashes = ARRAY(unsigned, n);
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++) {
    unsigned hash = 1;
    // CHECK: .c:[[#@LINE+1]]:{{.*}} warning: this loop is not independent: each iteration reads the 'hash'
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      hash = 31 * hash + a[i * m + j];
    hashes[i] = hash;
  }
}

static void independentAfterAll(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, 2 * n);
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    a[i] += a[i + n];
}

NESTS(NEST(recurrence), NEST(onlyTheOuterLoop), NEST(onlyTheInnerLoop), NEST(independentAfterAll));
SIZES({1, 1}, {1003, 67});
