// A `target` region with no directive inside gets the analysis of a scop.
// RUN: %aclang -O2 %offload -Minfo -ffp-contract=off %s -o %t 2>&1 | FileCheck %s
// RUN: %on-device --tuned %t
#include "check.h"

enum { N = 75 };
static double c[N][N], shares[N][N], totals[N];

#pragma omp declare target
double a[N][N];
static double term(int i, int j, int k) { return a[i][k] * a[k][j]; }
#pragma omp end declare target

int main(void) {
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = 1.0 / (i + 1);
#pragma omp target update to(a)
#pragma omp target
  {
    // CHECK: [[@LINE+1]]:{{.*}}contraction over 'k'
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        for (int k = 0; k < N; k++)
          c[i][j] += term(i, j, k);
    // The quotients take lanes, and their sum keeps its order.
    // CHECK: [[@LINE+1]]:{{.*}}tiled over 'i'; vectorized along 'j'
    for (int i = 0; i < N; i++) {
      double total = 0;
      for (int j = 0; j < N; j++) {
        shares[i][j] = 1 / (3 + c[i][j]);
        total += shares[i][j];
      }
      totals[i] = total;
    }
  }
  for (int i = 0; i < N; i++) {
    double total = 0;
    for (int j = 0; j < N; j++) {
      double sum = 0;
      for (int k = 0; k < N; k++)
        sum += term(i, j, k);
      EXPECT(c[i][j] == sum);
      total += 1 / (3 + sum);
    }
    EXPECT(totals[i] == total);
  }
}
