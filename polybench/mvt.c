// Two matrix-vector products, one with the transpose: x += A u and y += A' v.
#define KERNEL_FILE "mvt.c"
#include "harness.h"

static void kernel(int n, double a[n][n], double u[n], double v[n], double x[n], double y[n]) {
  DEVICE_DATA(TO(a, n) TO(u, n) TO(v, n) TOFROM(x, n) TOFROM(y, n)) {
    PARALLEL_FOR(1)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        x[i] += a[i][j] * u[j];

    PARALLEL_FOR(1)
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        y[i] += a[j][i] * v[j];
  }
}

static void run(Trial *trial) {
  int n = extent(trial, 4001);
  void *a = matrix(trial, Input, n, n);
  double *u = vector(trial, Input, n);
  double *v = vector(trial, Input, n);
  double *x = vector(trial, Output, n);
  double *y = vector(trial, Output, n);
  TIME_KERNEL(trial, n, a, u, v, x, y);
}
