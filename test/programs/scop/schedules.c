// Each kind of nest gets the schedule that suits it, and gives the sequential result.
// RUN: %aclang -O2 -fscop -Minfo -tile-size=8,16,8 -I %checkout/test/support %s -o %t 2>&1 | FileCheck %s
// RUN: %on-device --tuned %t
#include "Inputs/twice.h"

typedef unsigned Matrix[70][70], Vector[70];

// CHECK: [[@LINE+1]]:{{.*}}for each block of 8 'k': tiled over 'i', 'j'; contraction over 'k'
TWICE(eliminate, (int n, Matrix a),
  for (int k = 0; k < n; k++)
    for (int i = k + 1; i < n; i++) {
      unsigned factor = a[i][k] * a[k][k];
      a[i][k] = factor;
      for (int j = k + 1; j < n; j++)
        a[i][j] -= factor * a[k][j];
    })

// CHECK: [[@LINE+1]]:{{.*}}for each block of 8 'k': tiled over 'i', 'j'
TWICE(closure, (int n, Matrix a),
  for (int k = 0; k < n; k++)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        a[i][j] = 3 * a[i][j] + (a[i][k] ^ a[k][j]);)

// CHECK: [[@LINE+2]]:{{.*}}'row' has a copy for each iteration
// CHECK: [[@LINE+1]]:{{.*}}contraction over 'k'
TWICE(inPlace, (int n, Matrix a, Matrix b, Vector row),
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      row[j] = 0;
      for (int k = 0; k < n; k++)
        row[j] += a[i][k] * b[k][j];
    }
    for (int j = 0; j < n; j++)
      a[i][j] = row[j];
  })

// CHECK: [[@LINE+1]]:{{.*}}tiled in time, over {{.*}}; the tiles run in wavefronts; vectorized
TWICE(alternate, (int steps, int n, unsigned u[2][70][70]),
  for (int t = 0; t < steps; t++)
    for (int i = 1; i < n - 1; i++)
      for (int j = 1; j < n - 1; j++)
        u[(t + 1) % 2][i][j] = u[t % 2][i - 1][j] + 3 * u[t % 2][i + 1][j] + u[t & 1][i][j + 1] + t;)

// CHECK: [[@LINE+1]]:{{.*}}tiled over 'i', 'j'; the tiles run in wavefronts
TWICE(align, (int n, Matrix a),
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      a[i][j] += a[i - 1][j] > a[i][j - 1] ? a[i - 1][j] : a[i - 1][j - 1];)

// CHECK: [[@LINE+2]]:{{.*}}tiled over 'row', 'column'
// CHECK: [[@LINE+1]]:{{.*}}the tiles run in wavefronts
TWICE(intervals, (int n, Matrix a),
  for (int i = n - 1; i >= 0; i--)
    for (int j = i + 1; j < n; j++)
      for (int k = i + 1; k < j; k++)
        a[i][j] = 3 * a[i][j] + (a[i][k] ^ a[k + 1][j - 1]);)

// CHECK: [[@LINE+1]]:{{.*}}2 nests fused; tiled over 'i', 'j'
TWICE(chain, (int n, Matrix a, Matrix b, Matrix c),
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = 3 * a[i][j];
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n - 1; j++)
      c[i][j] = b[i][j] + a[i][j + 1];)

// CHECK-NOT: fused
TWICE(shifted, (int n, Matrix a, Matrix b),
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      b[i][j] = 3 * a[i][j];
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      a[i][j] = b[i - 1][j];)

int main(void) {
  for (int n = 0; n <= 70; n += 35) {
    SAME(eliminate, n, (void *)base);
    SAME(closure, n, (void *)base);
    SAME(inPlace, n, (void *)base, (void *)(base + 5000), base + 10000);
    SAME(alternate, 2 + n / 5, n, (void *)base);
    SAME(intervals, n, (void *)base);
    SAME(align, n, (void *)base);
    SAME(chain, n, (void *)base, (void *)(base + 5000), (void *)(base + 10000));
    SAME(chain, n, (void *)base, (void *)(base + 5000), (void *)(base + 1));
    SAME(shifted, n, (void *)base, (void *)(base + 5000));
  }
}
