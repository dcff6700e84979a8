// Three matrix products: E = (A B) (C D). Each element is summed in place.
#define KERNEL_FILE "3mm.c"
#include "harness.h"

static void kernel(int m, int n, int p, int q, int r, double a[m][p], double b[p][q],
                   double c[q][r], double d[r][n], double ab[m][q], double cd[q][n],
                   double e[m][n]) {
  DEVICE_DATA(TO(a, m) TO(b, p) TO(c, q) TO(d, r) ALLOC(ab, m) ALLOC(cd, q) FROM(e, m)) {
    PARALLEL_FOR(2)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < q; j++) {
        ab[i][j] = 0;
        for (int k = 0; k < p; k++)
          ab[i][j] += a[i][k] * b[k][j];
      }

    PARALLEL_FOR(2)
    for (int i = 0; i < q; i++)
      for (int j = 0; j < n; j++) {
        cd[i][j] = 0;
        for (int k = 0; k < r; k++)
          cd[i][j] += c[i][k] * d[k][j];
      }

    PARALLEL_FOR(2)
    for (int i = 0; i < m; i++)
      for (int j = 0; j < n; j++) {
        e[i][j] = 0;
        for (int k = 0; k < q; k++)
          e[i][j] += ab[i][k] * cd[k][j];
      }
  }
}

static void run(Trial *trial) {
  int m = extent(trial, 701), n = extent(trial, 709);
  int p = extent(trial, 719), q = extent(trial, 691), r = extent(trial, 727);
  void *a = matrix(trial, Input, m, p);
  void *b = matrix(trial, Input, p, q);
  void *c = matrix(trial, Input, q, r);
  void *d = matrix(trial, Input, r, n);
  void *ab = matrix(trial, Scratch, m, q);
  void *cd = matrix(trial, Scratch, q, n);
  void *e = matrix(trial, Output, m, n);
  TIME_KERNEL(trial, m, n, p, q, r, a, b, c, d, ab, cd, e);
}
