// A nest that isl cannot finish in its allowance keeps its general kernel, and a remark says so.
// RUN: %aclang -O2 -fscop -Minfo -I %checkout/test/support %s -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
#include "Inputs/twice.h"

#define STEP(x, y) \
  for (int m = l - q; m < k + p; m++) \
    a[64 + x * i - y * j + 3 * k][64 + y * l + x * m - k] += a[64 + j + y * m][64 + x * k - l + i];

// CHECK: [[@LINE+1]]:{{.*}}isl gave up on it
TWICE(tangle, (int n, int p, int q, unsigned a[200][200]),
  for (int i = 0; i < n; i++)
    for (int j = i - p; j < 2 * i + p; j++)
      for (int k = j - q; k < i + j + q; k++)
        for (int l = k - p; l < j + p + q; l++) {
          STEP(1, 2) STEP(2, 3) STEP(3, 1) STEP(3, 2) STEP(1, 3) STEP(2, 1) STEP(1, 1) STEP(3, 4)
        })

int main(void) {
  for (int n = 1; n < 6; n++)
    SAME(tangle, n, 1 + n % 2, 1 + n / 3, (void *)base);
}
