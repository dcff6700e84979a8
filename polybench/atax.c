// A matrix and then its transpose, applied to a vector: y = A' (A x).
#define KERNEL_FILE "atax.c"
#include "harness.h"

static void kernel(int m, int n, double a[m][n], double x[n], double ax[m], double y[n]) {
  DEVICE_DATA(TO(a, m) TO(x, n) ALLOC(ax, m) FROM(y, n)) {
    PARALLEL_FOR(1)
    for (int i = 0; i < m; i++) {
      ax[i] = 0;
      for (int j = 0; j < n; j++)
        ax[i] += a[i][j] * x[j];
    }

    PARALLEL_FOR(1)
    for (int j = 0; j < n; j++) {
      y[j] = 0;
      for (int i = 0; i < m; i++)
        y[j] += a[i][j] * ax[i];
    }
  }
}

static void run(Trial *trial) {
  int m = extent(trial, 3989), n = extent(trial, 4001);
  void *a = matrix(trial, Input, m, n);
  double *x = vector(trial, Input, n);
  double *ax = vector(trial, Scratch, m);
  double *y = vector(trial, Output, n);
  TIME_KERNEL(trial, m, n, a, x, ax, y);
}
