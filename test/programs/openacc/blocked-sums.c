// RUN: %aclang -O2 -fopenacc -I %S/../../support -Rpass=offload %s -lm -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
// A sum that could be regrouped stays in order only where that lets its nest run in blocks.
#include "check.h"

#include <math.h>

enum { Most = 300 };
static double a[Most][Most];

static void factor(int n) {
#pragma acc kernels copy(a)
  // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} for cpu: for each block {{.*}} contraction
  for (int j = 0; j < n; j++) {
    for (int k = 0; k < j; k++)
      a[j][j] -= a[j][k] * a[j][k];
    a[j][j] = sqrt(a[j][j]);
#pragma acc loop independent
    for (int i = j + 1; i < n; i++) {
      for (int k = 0; k < j; k++)
        a[i][j] -= a[i][k] * a[j][k];
      a[i][j] /= a[j][j];
    }
  }
}

static void center(int steps, int n, double *x) {
#pragma acc kernels copy(x[0 : n])
  for (int step = 0; step < steps; step++) {
    double sum = 0;
    // CHECK-DAG: .c:[[#@LINE+1]]:{{.*}} for cpu: tiled over 'i'; vectorized along 'i'
    for (int i = 0; i < n; i++)
      sum += x[i];
#pragma acc loop independent
    for (int i = 0; i < n; i++)
      x[i] -= sum / (2 * n);
  }
}

static double factorAt(int i, int j) { return i == j ? 64 : (i + 2 * j) % 3; }

int main(void) {
  for (int n = 1; n < Most; n += 129) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j <= i; j++) {
        a[i][j] = 0;
        for (int k = 0; k <= j; k++)
          a[i][j] += factorAt(i, k) * factorAt(j, k);
      }
    factor(n);
    for (int i = 0; i < n; i++)
      for (int j = 0; j <= i; j++)
        EXPECT(a[i][j] == factorAt(i, j));
  }

  enum { Length = 1 << 17 };
  static double x[Length];
  for (int i = 0; i < Length; i++)
    x[i] = i % 2 * 16;
  center(3, Length, x);
  for (int i = 0; i < Length; i++)
    EXPECT(x[i] == i % 2 * 16 - 7);
}
