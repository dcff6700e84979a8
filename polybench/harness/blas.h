// The kernels that BLAS can express. Each takes the arguments of the kernel that it stands in for.
#pragma once

#include "trial.h"

#include <cblas.h>

#ifdef SINGLE_PRECISION
#define BLAS(name) cblas_s##name
#else
#define BLAS(name) cblas_d##name
#endif

/// C = alpha A B + beta C, where C has `rows` rows and A has `depth` columns.
static inline void multiply(int rows, int columns, int depth, Real alpha, void *a, void *b,
                            Real beta, void *c) {
  BLAS(gemm)(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, columns, depth, alpha, a, depth, b,
             columns, beta, c, columns);
}

static inline void blas_gemm(int m, int n, int p, Real alpha, Real beta, void *a, void *b,
                             void *c) {
  multiply(m, n, p, alpha, a, b, beta, c);
}

static inline void blas_2mm(int m, int n, int p, int q, Real alpha, Real beta, void *a, void *b,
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

static inline void blas_syrk(int n, int p, Real alpha, Real beta, void *a, void *c) {
  BLAS(syrk)(CblasRowMajor, CblasLower, CblasNoTrans, n, p, alpha, a, p, beta, c, n);
}

static inline void blas_syr2k(int n, int p, Real alpha, Real beta, void *a, void *b, void *c) {
  BLAS(syr2k)(CblasRowMajor, CblasLower, CblasNoTrans, n, p, alpha, a, p, b, p, beta, c, n);
}

static inline void blas_symm(int m, int n, Real alpha, Real beta, void *a, void *b, void *c) {
  BLAS(symm)(CblasRowMajor, CblasLeft, CblasLower, m, n, alpha, a, m, b, n, beta, c, n);
}

static inline void blas_trmm(int m, int n, Real alpha, void *a, void *b) {
  BLAS(trmm)(CblasRowMajor, CblasLeft, CblasLower, CblasTrans, CblasUnit, m, n, alpha, a, m, b, n);
}

static inline void blas_atax(int m, int n, void *a, Real *x, Real *ax, Real *y) {
  BLAS(gemv)(CblasRowMajor, CblasNoTrans, m, n, 1, a, n, x, 1, 0, ax, 1);
  BLAS(gemv)(CblasRowMajor, CblasTrans, m, n, 1, a, n, ax, 1, 0, y, 1);
}

static inline void blas_mvt(int n, void *a, Real *u, Real *v, Real *x, Real *y) {
  BLAS(gemv)(CblasRowMajor, CblasNoTrans, n, n, 1, a, n, u, 1, 1, x, 1);
  BLAS(gemv)(CblasRowMajor, CblasTrans, n, n, 1, a, n, v, 1, 1, y, 1);
}
