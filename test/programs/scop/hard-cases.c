// What the model cannot assume still gives the sequential result.
// RUN: %aclang -O2 -fscop -I %checkout/test/support %s -o %t && %on-device %t
#include "Inputs/twice.h"

TWICE(product, (int n, int stride, unsigned *a, unsigned *b, unsigned *c),
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * stride + j] += a[i * stride + k] * b[k * stride + j];)

TWICE(relax, (int n, int stride, unsigned *a, unsigned *b),
  for (int t = 0; t < 5; t++)
    for (int i = 1; i < n; i++)
      for (int j = 1; j < n; j++)
        a[i * stride + j] += 3 * a[(i - 1) * stride + j] + b[i * stride + j - 1];)

TWICE(wrap, (int n, unsigned char start, unsigned a[256][64]),
  for (int i = 0; i < n; i++)
    for (int j = 0; j < 64; j++)
      a[(unsigned char)(start + i)][j] = 3 * a[(unsigned char)(start + i)][j] + i;)

TWICE(ragged, (int n, unsigned lengths[64], unsigned a[64][64]),
  for (int i = 1; i < n; i++)
    for (unsigned j = 0; j < lengths[i] % 64; j++) {
      a[i][j] += a[i - 1][j];
      lengths[i - 1] += j;
    })

TWICE(leave, (int n, unsigned a[64][64]),
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < n; j++) {
      if (a[i][j] % 37 == 0)
        break;
      a[i][j] *= 3;
    }
    if (i > 20 && a[i][0] % 5 == 0)
      break;
  })

TWICE(scatter, (int n, const unsigned *where, unsigned *a),
  for (int i = 0; i < n; i++)
    a[where[i]] = (3 * a[where[i]] + i) % 4096;)

TWICE(throughRows, (int n, unsigned **rows),
  for (int i = 1; i < n; i++)
    for (int j = 0; j < n; j++)
      rows[i][j] += 3 * rows[i - 1][j];)

int main(void) {
  SAME(scatter, 5000, base, base + 8192);
  SAME(scatter, 5000, base, base + 100);
  SAME(throughRows, 4, (unsigned *[]){base, base + 50, base + 52, base + 9000});
  SAME(product, 33, 40, base, base + 2000, base + 4000);
  SAME(product, 33, 40, base, base + 2000, base);
  SAME(product, 33, 40, base, base + 2000, base + 2041);
  SAME(product, 33, 20, base, base + 2000, base + 4000);
  SAME(product, 33, -40, base + 2000, base + 4000, base + 6000);
  SAME(relax, 33, 40, base, base + 2000);
  SAME(relax, 33, 40, base, base + 42);
  SAME(relax, 33, 7, base, base + 2000);
  SAME(wrap, 100, 3, (void *)base);
  SAME(wrap, 700, 200, (void *)base);
  SAME(ragged, 64, base, (void *)(base + 64));
  SAME(ragged, 64, base + 640, (void *)base);
  SAME(leave, 64, (void *)base);
}
