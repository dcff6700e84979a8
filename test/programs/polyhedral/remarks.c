// RUN: %aclang -O2 %offload -Minfo -c %s -o %t.o 2>&1 | FileCheck %s
// A remark at each nest says what was done to it.

void product(int n, double *a, double *b, double *c) {
// CHECK: .c:[[#@LINE+1]]:{{.*}} tiled over 'i', 'j'; contraction over 'k', with packed operands
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}

void stencil(int n, float *a, float *b) {
// CHECK: .c:[[#@LINE+1]]:{{.*}} tiled over 'i', 'j'; vectorized along 'j'
#pragma omp target teams distribute parallel for
  for (int i = 1; i < n; i++)
    for (int j = 1; j < n; j++)
      b[i * n + j] = a[(i - 1) * n + j] + a[i * n + j - 1];
}

void columnsOutermost(int n, float *a) {
// CHECK: .c:[[#@LINE+1]]:{{.*}} tiled over 'j', 'i'; vectorized along 'j'
#pragma omp target teams distribute parallel for
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      a[i * n + j] *= 2;
}

void columnSums(int n, float *a, float *y) {
// CHECK: .c:[[#@LINE+1]]:{{.*}} tiled over 'j'; 'j' moved innermost; vectorized along 'j'
#pragma omp target teams distribute parallel for
  for (int j = 0; j < n; j++)
    for (int i = 0; i < n; i++)
      y[j] += a[i * n + j];
}

void rowSumsInOrder(int n, float *a, float *y) {
// CHECK: .c:[[#@LINE+1]]:{{.*}} tiled over 'i'; vectorized along 'i'
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      y[i] += a[i * n + j];
}

void rowSumsRegrouped(int n, float *a, float *y) {
// CHECK: .c:[[#@LINE+1]]:{{.*}} tiled over 'i'; vectorized along 'j'
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    float sum = 0;
#pragma omp simd reduction(+ : sum)
    for (int j = 0; j < n; j++)
      sum += a[i * n + j];
    y[i] = sum;
  }
}
