// RUN: %advisor %s | FileCheck %s
// RUN: %advisor %s -o %t.c && %aclang %offload -O2 %t.c -o %t && %on-device %t
// RUN: %stock-clang %t.c -o %t && %t
#include "check.h"

enum { n = 40 };
static int table[n][n];

#define CLEAR(array) _Pragma("omp parallel for") for (int i = 0; i < n; i++) array[i][0] = 1

static void shift(int count, int *to, const int *from, const int *order) {
  // CHECK: rejections.c:[[@LINE+1]]: the loop is left alone: {{.*}}'from'{{.*}}--length from=COUNT
#pragma omp parallel for
  for (int i = 0; i < count; i++)
    to[i] = from[order[i]];
}

int main(void) {
  // CHECK: rejections.c:[[@LINE+1]]: the loop is left alone: {{.*}}macro
  CLEAR(table);
  // CHECK: rejections.c:[[@LINE+3]]: the loop over 'i'
  // CHECK-NOT: for collapse
  // CHECK: no collapse(2): the loop over 'j' is not parallel: {{.*}}table
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 1; j < n; j++)
      table[i][j] = table[i][j - 1] + i;
  long sum = 0;
  // CHECK: rejections.c:[[@LINE+2]]: the loop over 'i'
  // CHECK: no collapse(2): {{.*}}its bounds depend on an outer loop
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    for (int j = 0; j <= i; j++)
      sum += table[i][j] - i * j;
  EXPECT(sum == n * (n + 1) / 2);
  // CHECK: rejections.c:[[@LINE+1]]: the loop is left alone: {{.*}}fputs
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    fputs("", stderr);
  int order[] = {1, 0};
  shift(2, table[0], table[3], order);
  EXPECT(table[0][0] == 4);
}

// CHECK: no interchange of 'j' and 'k': the bounds or exits of the loop over 'k' are in the way
void endsEarly(int n, double a[restrict 16][16], double b[restrict 16][16]) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    for (int j = 0; j < n; j++)
      for (int k = 0; k < n; k++) {
        if (a[j][k] > 12)
          break;
        b[i][j] += a[i][k];
      }
}

// CHECK: left alone: its 'parallel' construct, {{.*}} has copies of the static variable 'scratch'
double scratch;
void privateGlobal(int n, double *a) {
#pragma omp parallel private(scratch)
#pragma omp for
  for (int i = 0; i < n; i++) {
    scratch = i;
    a[i] = scratch;
  }
}
