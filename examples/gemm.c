// A plain matrix product, offloaded with one directive and checked against the same loops on the
// host.
//
//   aclang -O3 -fopenmp-targets=spir64 gemm.c -o gemm && ./gemm [size]

#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

static void multiply(int n, const double *a, const double *b, double *c) {
#pragma omp target teams distribute parallel for collapse(2) map(to : a[0 : n * n], b[0 : n * n])  \
    map(from : c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

static void multiplyOnHost(int n, const double *a, const double *b, double *c) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++) {
      double sum = 0;
      for (int k = 0; k < n; k++)
        sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 1001;
  size_t count = (size_t)n * n;
  double *a = n > 0 ? calloc(4 * count, sizeof *a) : NULL;
  if (a == NULL) {
    fprintf(stderr, "cannot make matrices of size %d\n", n);
    return 2;
  }
  double *b = a + count, *c = b + count, *expected = c + count;
  for (size_t i = 0; i < count; i++) {
    a[i] = (double)(i % 17) / 17;
    b[i] = (double)(i % 13) / 13;
  }

  multiply(n, a, b, c); // The first call builds the kernels, or loads them from the cache.
  double start = omp_get_wtime();
  multiply(n, a, b, c);
  double onDevice = omp_get_wtime() - start;

  start = omp_get_wtime();
  multiplyOnHost(n, a, b, expected);
  double onHost = omp_get_wtime() - start;

  size_t wrong = 0;
  for (size_t i = 0; i < count; i++)
    wrong += !(fabs(c[i] - expected[i]) <= 1e-12 * expected[i]);
  printf("check:    %s, %zu of %zu elements differ\n", wrong ? "FAILED" : "passed", wrong, count);
  printf("device:   %.4f s with transfers, %.1f GFLOP/s\n", onDevice, 2e-9 * n * n * n / onDevice);
  printf("host:     %.4f s for the same loops on one core\n", onHost);
  printf("speed-up: %.1f times\n", onHost / onDevice);
  free(a);
  return wrong != 0;
}
