// RUN: %aclang -O2 %auto %s -o %t
// RUN: %own-memory ACLANG_LOG=verbose %on-device %t 2>&1 | FileCheck %s
// Whether a loop overwrites a whole span may be known only when it runs.
// CHECK-NOT: copy 'c' to the device
// CHECK: copy 'c' from the device
// CHECK: copy 'c' to the device
#include "check.h"

enum { N = 40 };

__attribute__((noinline)) void product(int columns, double a[N][N], double c[N][N]) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    for (int j = 0; j < columns; j++) {
      c[i][j] = 0;
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * a[k][j];
    }
}

int main(void) {
  static double a[N][N], c[N][N];
  for (int columns = N; columns >= N - 1; columns--) {
    for (int i = 0; i < N * N; i++)
      a[i / N][i % N] = c[i / N][i % N] = 2;
    product(columns, a, c);
    for (int i = 0; i < N * N; i++)
      EXPECT(c[i / N][i % N] == (i % N < columns ? 4 * N : 2));
  }
}
