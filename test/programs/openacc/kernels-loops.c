// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O1 -fopenacc -Minfo %s %t.o -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
// `kernels` runs in parallel what it can prove parallel, and says why it leaves the rest.
#include "../polyhedral/Inputs/compare.h"

static void timeSteps(int n, int m, int steps) {
  double *a = ARRAY(double, n * m), *b = ARRAY(double, n * m);
#pragma acc kernels
  // CHECK: .c:[[#@LINE+1]]:{{.*}} stays sequential: an iteration may overwrite a value of 'b'
  for (int t = 0; t < steps; t++) {
    // CHECK: .c:[[#@LINE+1]]:{{.*}} runs in parallel, together with the loop over 'j', after
    for (int i = 1; i < n - 1; i++)
      for (int j = 0; j < m; j++)
        b[i * m + j] = a[(i - 1) * m + j] - a[(i + 1) * m + j];
    // CHECK: .c:[[#@LINE+1]]:{{.*}} the loop runs in parallel
    for (int i = n * m - 1; i >= 0; i--)
      a[i] = b[i];
  }
}

static void recurrenceBesideFreeWork(int n, int m, int p) {
  double *a = ARRAY(double, n), *b = ARRAY(double, n);
#pragma acc kernels
  // CHECK: .c:[[#@LINE+3]]:{{.*}} the loop is split into 2 parts
  // CHECK: .c:[[#@LINE+2]]:{{.*}} part 1 of the loop stays sequential: {{.*}} 'a' that an earlier
  // CHECK: .c:[[#@LINE+1]]:{{.*}} part 2 of the loop runs in parallel
  for (int i = 1; i < n; i++) {
    a[i] += a[i - 1];
    b[i] = 2 * a[i];
  }
}

static void columnSums(int n, int m, int p) {
  double *a = ARRAY(double, n * m), *sums = ARRAY(double, m);
#pragma acc kernels
  // CHECK: .c:[[#@LINE+1]]:{{.*}} the loop over 'j' is moved outside it, and runs in parallel
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      sums[j] += a[i * m + j];
}

static void indirect(int n, int m, int p) {
  int *keys = ARRAY(int, n), *counts = ARRAY(int, 8), *found = ARRAY(int, n);
#pragma acc kernels
  {
    // CHECK: .c:[[#@LINE+1]]:{{.*}} sequential: it writes 'counts', whose subscripts are not affine
    for (int i = 0; i < n; i++)
      counts[keys[i] + 3]++;
    // CHECK: .c:[[#@LINE+1]]:{{.*}} the loop runs in parallel
    for (int i = 0; i != n; i++)
      found[i] = counts[keys[i] + 3];
    // CHECK: .c:[[#@LINE+1]]:{{.*}} stays sequential: it may end early
    for (int i = 0; i < n; i++) {
      if (keys[i] == 4)
        break;
      found[i] = 0;
    }
  }
}

static void addRows(int n, int m, int stride, unsigned *out, const unsigned *in) {
#pragma acc kernels
  // CHECK: .c:[[#@LINE+1]]:{{.*}} runs in parallel{{.*}} a check of 'out' and 'in' for overlap
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      out[i * stride + j] = 3 * out[i * stride + j] + in[i * stride + j];
}

static void failedChecks(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, n * m + m), *b = ARRAY(unsigned, n * m);
  addRows(n, m, m, a, b);
  addRows(n, m, m, a + m, a);
  addRows(n, m, m / 2, a, b);
}

static void rowsThatReadThemselves(int n, int m, int p) {
  int(*a)[40] = ARRAY(int, n * 40), *b = ARRAY(int, 40);
#pragma acc kernels
  for (int i = 0; i < n; i++)
    // CHECK: .c:[[#@LINE+1]]:{{.*}} the loop stays sequential inside a parallel one
    for (int j = 0; j < 40; j++)
      a[i][j] = a[i][1] + b[j];
}

static void automaticInParallel(int n, int m, int p) {
  double *a = ARRAY(double, n), *b = ARRAY(double, n);
#pragma acc parallel loop auto num_gangs(4)
  // CHECK: .c:[[#@LINE+1]]:{{.*}} stays sequential: an iteration may overwrite a value of 'a'
  for (int i = 1; i < n; i++)
    a[i - 1] += a[i];
#pragma acc parallel loop auto
  // CHECK: .c:[[#@LINE+1]]:{{.*}} the loop runs in parallel
  for (int i = 0; i < n; i++)
    b[i] += a[i];
}

NESTS(NEST(timeSteps), NEST(recurrenceBesideFreeWork), NEST(columnSums), NEST(indirect),
      NEST(failedChecks), NEST(rowsThatReadThemselves), NEST(automaticInParallel));
SIZES({0, 0, 0}, {1, 1, 1}, {5, 3, 2}, {301, 203, 3});
