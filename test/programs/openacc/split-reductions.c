// RUN: %aclang -O2 %openacc -Rpass=offload %s -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
// The optimiser may move an inner loop's reduction to memory, and split that loop among kernels.
#include "check.h"

enum { R = 41, C = 53 };
static float a[R * C], b[R * C], y[R * C];

static unsigned long termAt(int i, unsigned j, int m) {
  unsigned long w = a[(39 - j) * C + i];
  for (int k = 2; k <= m; ++k)
    w += a[(39 - k) * C + j] + 2 * b[(k + 1) * C + i];
  return w;
}

static void besideContraction(int n, int m) {
  unsigned long s = 1;
  // CHECK-DAG: .c:[[#@LINE+2]]:{{.*}} for cpu: 's' has a copy for each iteration
#pragma acc parallel loop seq reduction(^ : s) copy(s, y) copyin(a, b)
  for (int i = 1; i < n; ++i)
#pragma acc loop vector reduction(^ : s)
    for (unsigned j = 2; j < m; j += 2) {
      unsigned long w = a[(39 - j) * C + i];
      for (int k = 2; k <= m; ++k)
        w += a[(39 - k) * C + j] + 2 * b[(k + 1) * C + i];
      y[i * C + j] = w % 1000;
      s ^= w;
    }
  for (int i = 1; i < n; ++i)
    for (unsigned j = 2; j < m; j += 2) {
      EXPECT(y[i * C + j] == termAt(i, j, m) % 1000);
      s ^= termAt(i, j, m);
    }
  EXPECT(s == 1);
}

/// The loop with the reduction has no affine bound, so it moves as a whole.
static void insideStatement(int n, int m) {
  long s = 0;
#pragma acc parallel loop seq reduction(+ : s) copy(s, y) copyin(a, b)
  for (int i = 1; i < n; ++i) {
#pragma acc loop vector
    for (int j = 0; j < m; ++j) {
      y[i * C + j] = 0;
      for (int k = 0; k < m; ++k)
        y[i * C + j] += a[i * C + k] * b[k * C + j];
    }
#pragma acc loop vector reduction(+ : s)
    for (int j = 0; j < (i * i) % C; ++j)
      s += (long)a[i * C + j];
  }
  for (int i = 1; i < n; ++i) {
    for (int j = 0; j < (i * i) % C; ++j)
      s -= (long)a[i * C + j];
    for (int j = 0; j < m; ++j) {
      for (int k = 0; k < m; ++k)
        y[i * C + j] -= a[i * C + k] * b[k * C + j];
      EXPECT(y[i * C + j] == 0);
    }
  }
  EXPECT(s == 0);
}

int main(void) {
  for (int i = 0; i < R * C; ++i) {
    a[i] = i % 13;
    b[i] = i % 7;
  }
  for (int n = 1; n < R; n += 18) {
    besideContraction(n, n + 2);
    insideStatement(n, n + 2);
  }
}
