// The kernels that BLAS can express. Each takes the arguments of the kernel that it stands in for.
#pragma once

#include <cblas.h>

/// C = alpha A B + beta C, where C has `rows` rows and A has `depth` columns.
static inline void multiply(int rows, int columns, int depth, double alpha, void *a, void *b,
                            double beta, void *c) {
  cblas_dgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, alpha, a, depth, b,
              columns, beta, c, columns);
}

static inline void blas_gemm(int m, int n, int p, double alpha, double beta, void *a, void *b,
                             void *c) {
  multiply(m, n, p, alpha, a, b, beta, c);
}

static inline void blas_2mm(int m, int n, int p, int q, double alpha, double beta, void *a, void *b,
                            void *c, void *ab, void *d) {
  multiply(m, q, p, alpha, a, b, 0, ab);
  multiply(m, n, q, 1, ab, c, beta, d);
}

static inline void blas_3mm(int m, int n, int p, int q, int r, void *a, void *b, void *c, void *d,
                            void *ab, void *cd, void *e) {
  multiply(m, q, p, 1, a, b, 0, ab);
  multiply(q, n, r, 1, c, d, 0, cd);
  multiply(m, n, q, 1, ab, cd, 0, e);
}

static inline void blas_syrk(int n, int p, double alpha, double beta, void *a, void *c) {
  cblas_dsyrk(CblasRowMajor, CblasLower, CblasNoTrans, n, p, alpha, a, p, beta, c, n);
}

static inline void blas_atax(int m, int n, void *a, double *x, double *ax, double *y) {
  cblas_dgemv(CblasRowMajor, CblasNoTrans, m, n, 1, a, n, x, 1, 0, ax, 1);
  cblas_dgemv(CblasRowMajor, CblasTrans, m, n, 1, a, n, ax, 1, 0, y, 1);
}

static inline void blas_mvt(int n, void *a, double *u, double *v, double *x, double *y) {
  cblas_dgemv(CblasRowMajor, CblasNoTrans, n, n, 1, a, n, u, 1, 1, x, 1);
  cblas_dgemv(CblasRowMajor, CblasTrans, n, n, 1, a, n, v, 1, 1, y, 1);
}
