// RUN: %aclang -fauto-offload --emit=openmp -Minfo -I %checkout/test/support %s -o %t.c 2>&1 | FileCheck %s
// RUN: %aclang -O2 %offload %t.c -o %t && %on-device %t 2>&1 | not grep warning
// RUN: %stock-clang %t.c -o %t.stock && env OMP_TARGET_OFFLOAD=mandatory %t.stock
// RUN: clang-22 -fopenmp -I %build/lib/include -I %checkout/test/support %t.c -o %t.host && %t.host
// The host sees current data, however it comes to it.
#include "check.h"

#include <omp.h>
#include <stdlib.h>
#include <string.h>

enum { N = 300 };
static double grid[N][N], history[8];
static const double weights[] = {1, 2, 3};
int size = N;

static double weigh(int i) { return weights[i % 3]; }

static void add(double *a, int n, double amount) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] += amount;
}

static double total(const double *a, int n) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum) firstprivate(a)
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

static double first(const double *a) { return a[0]; }

static int descending(const void *a, const void *b) {
  return (*(const double *)a < *(const double *)b) - (*(const double *)a > *(const double *)b);
}

static void aliasesAndLibrary(void) {
  double *a = calloc(N, sizeof *a), *half = a + N / 2;
  add(half, N / 2, 1);
  add(a, N, 1);
  EXPECT(first(half) == 2);
  half[1] = 7;
  add(a, N, 1);
  qsort(a, N, sizeof *a, descending);
  EXPECT(a[0] == 8);
  add(a, N, 1);
  memset(a, 0, sizeof *a);
  EXPECT(total(a, N) == 4 * (N / 2 - 1) + 3 * (N / 2));
  add(a, N, 1);
  a = realloc(a, 2 * N * sizeof *a);
  EXPECT(a[0] == 1);
  while (a[0] < 5)
    add(a, N, 1);
  EXPECT(a[0] == 5);
  for (int t = 0; t < 8; t++) {
    add(a, 1, 1);
    history[t] = total(a, 1);
  }
  EXPECT(history[7] == 13);
  free(a);
}

static void indirect(int rounds) {
  int *to = malloc(N * sizeof *to);
  double values[N] = {0};
  for (int i = 0; i < N; i++)
    to[i] = (7 * i + 1) % N;
  for (int t = 0; t < rounds; t++) {
    double *through = values;
#pragma omp parallel for
    for (int i = 0; i < N; i++)
      through[to[i]] += i * weigh(i);
    if (t == 1)
      values[8] = 0;
  }
  EXPECT(values[8] == 2 * (rounds - 2));
  free(to);
}

static void rows(int m, int n, double a[m][n]) {
  int i, j, threads = 0;
#pragma omp parallel private(j)
  {
#pragma omp for
    for (i = 1; i < m - 1; i++)
      for (j = 1; j < n - 1; j++)
        a[i][j] = i + j;
#pragma omp single
    threads = omp_get_num_threads();
  }
  EXPECT(threads == omp_get_max_threads());
}

static void jumps(double *a) {
  int t = 0;
again:
  add(a, N, 1);
  a[0] = 0;
  if (++t < 3)
    goto again;
}

int main(void) {
  aliasesAndLibrary();
  indirect(5);
  rows(N, N, grid);
  rows(2, N, grid);
#pragma omp parallel for
  for (int i = 0; i < size; i++)
    if (grid[i][1] > 5)
      grid[i][0] = -1;
  EXPECT(grid[0][1] == 0 && grid[2][3] == 5 && grid[2][N - 1] == 0 && grid[9][0] == -1);
  jumps(grid[0]);
  EXPECT(grid[0][0] == 0 && grid[0][1] == 3);
  add(grid[1], N, 1);
  // CHECK-NOT: stays on the host
  // CHECK: emit-host-code.c:[[@LINE+1]]:{{.*}} stays on the host: it does I/O
#pragma omp parallel for
  for (int i = 0; i < 2; i++)
    printf("%g\n", grid[1][i] += 1);
  EXPECT(grid[1][0] == 2);
}
