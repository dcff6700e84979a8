// An index that is split by `/` and `%` becomes loops again, if it covers whole rows.
// RUN: %aclang -O2 -fscop -Minfo -I %checkout/test/support %s -o %t 2>&1 | FileCheck %s
// RUN: %on-device --tuned %t
#include "Inputs/twice.h"

typedef unsigned Data[8192];

// CHECK: [[@LINE+1]]:{{.*}}tiled over 'ij_row', 'ij_column'; contraction over 'k'
TWICE(product, (int m, int n, int p, Data a, Data b, Data c),
  for (int ij = 0; ij < m * n; ij++)
    for (int k = 0; k < p; k++)
      c[ij] += a[ij / n * p + k] * b[k * n + ij % n];)

// CHECK: [[@LINE+1]]:{{.*}}tiled over 'k_row', 'k_column'
TWICE(transpose, (long size, int m, int n, Data a, Data b),
  for (long k = 0; k < size; k++) {
    int i = k / n, j = k % n;
    b[4000 + j * m + i] = a[k] + i;
  })

// CHECK: [[@LINE+1]]:{{.*}}tiled over 'k_row_row', 'k_row_column', 'k_column'
TWICE(cube, (int m, int n, int p, Data a, Data b),
  for (int k = 0; k < m * n * p; k++) {
    int x = k / (n * p), y = k / p % n, z = k % p;
    b[(z * n + y) * m + x] = a[k] + x + 2 * y;
  })

// CHECK: [[@LINE+1]]:{{.*}}tiled over 'k_row', 'k_column_row', 'k_column_column'
TWICE(planes, (unsigned size, unsigned plane, unsigned p, Data a),
  for (unsigned k = 0; k < size; k++) {
    unsigned rest = k % plane;
    a[k] += k / plane * 10000 + rest / p * 100 + rest % p;
  })

int main(void) {
  SAME(product, 21, 34, 19, base, base + 8192, base + 16384);
  SAME(product, 0, 34, 19, base, base + 8192, base + 16384);
  SAME(product, 21, 0, 19, base, base + 8192, base + 16384);
  SAME(transpose, 21 * 34, 21, 34, base, base + 8192);
  SAME(transpose, 21 * 34 - 5, 21, 34, base, base + 8192);
  SAME(transpose, 21 * 34, 21, -34, base, base + 8192);
  SAME(cube, 5, 7, 19, base, base + 8192);
  SAME(planes, 5 * 7 * 19, 7 * 19, 19, base);
  SAME(planes, 5 * 7 * 19, 7 * 19, 18, base);
  SAME(planes, 5 * 7 * 19, 5 * 19 + 1, 19, base);
}
