// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O1 -fopenacc -Minfo %s %t.o -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
// A scalar keeps a loop of `kernels` sequential only if it carries a value between iterations.
#include "../polyhedral/Inputs/compare.h"

static void reductions(int n, int m, int p) {
  int *a = ARRAY(int, n), *cell = ARRAY(int, 1);
  double sum = 7;
  int largest = -9, all = 5;
#pragma acc kernels
  // CHECK: .c:[[#@LINE+1]]:{{.*}} with a reduction on 'sum', 'largest', 'all' and 'cell'
  for (int i = 0; i < n; i++) {
    sum -= a[i];
    if (a[i] > largest)
      largest = a[i];
    all = all && a[i] < 4;
    *cell ^= a[i] * i;
  }
  result(sum), result(largest), result(all);
}

static void lastValues(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *b = ARRAY(int, 2 * n);
  int i = -1, j = -1, always = -1, sometimes = -1, next = 0;
#pragma acc kernels
  // CHECK: .c:[[#@LINE+1]]:{{.*}} the loop runs in parallel
  for (i = 0; i < n; i++) {
    always = b[next++] + i;
    if (always % 7 == 3)
      sometimes = i;
    b[next++] = always;
    for (j = 0; j < m; j++)
      a[i * m + j] += always;
  }
  result(i), result(j), result(always), result(sometimes), result(next);
}

static void carried(int n, int m, int p) {
  int *a = ARRAY(int, n);
  int running = 0, alternating = 0;
#pragma acc kernels
  {
    // CHECK: .c:[[#@LINE+1]]:{{.*}} sequential: an iteration may read a value of 'running'
    for (int i = 0; i < n; i++) {
      running += a[i];
      a[i] = running;
    }
    // CHECK: .c:[[#@LINE+1]]:{{.*}} sequential: an iteration may read a value of 'alternating'
    for (int i = 0; i < n; i++)
      alternating = a[i] - alternating;
  }
  result(running), result(alternating);
}

static void leftOutOfTheDirective(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *rows = ARRAY(int, n);
  int total = 1, square;
  // CHECK: share 'total', and only accumulate into it: made a reduction
  // CHECK: share 'row', and only accumulate into it: made a reduction
#pragma acc parallel loop gang copy(total)
  for (int i = 0; i < n; i++) {
    int row = 0;
#pragma acc loop vector
    for (int j = 0; j < m; j++) {
      square = a[i * m + j] * a[i * m + j];
      row += square;
    }
    rows[i] = row;
    total += row;
  }
  result(total);
}

NESTS(NEST(reductions), NEST(lastValues), NEST(carried), NEST(leftOutOfTheDirective));
SIZES({0, 0}, {1, 0}, {5, 3}, {1003, 67});
