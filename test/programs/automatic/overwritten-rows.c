// RUN: %aclang -O2 %auto %s -o %t
// RUN: %own-memory ACLANG_PROFILE=%t.json %t inside && FileCheck %s --check-prefix=INSIDE < %t.json
// RUN: env ACLANG_PROFILE=%t.json %t inside && FileCheck %s --check-prefix=INSIDE < %t.json
// RUN: %own-memory ACLANG_PROFILE=%t.json %t mirror && FileCheck %s --check-prefix=MIRROR < %t.json
// RUN: %own-memory ACLANG_PROFILE=%t.json %t scratch && FileCheck %s --check-prefix=SCRATCH < %t.json
// RUN: %own-memory %on-device %t beyond
// Rows that a loop writes before it reads them are not sent, though what lies between them is.
#include "check.h"

#include <string.h>

enum { N = 300 };
static int a[N][N];

// Two elements between each two rows.
// INSIDE: "bytes_to_device": 2376,
__attribute__((noinline)) void inside(int n, int *flat) {
#pragma omp parallel for
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++)
      flat[i * n + j] = i + j;
}

// The last row, without its corner.
// MIRROR: "bytes_to_device": 1196,
__attribute__((noinline)) void mirror(int n, int m[n][n]) {
#pragma omp parallel for
  for (int i = 0; i < n - 1; i++) {
    m[i][i] = 2 * i;
    for (int j = i + 1; j < n; j++) {
      m[i][j] = i + j;
      m[j][i] = m[i][j];
    }
  }
}

// Only the sum.
// SCRATCH: "bytes_to_device": 4,
__attribute__((noinline)) int scratch(int written, int read) {
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    for (int j = 0; j < written; j++)
      a[i][j] = i + j;
    for (int j = 0; j < read; j++)
      sum += a[i][j] - i - j;
  }
  return sum;
}

int main(int count, char **arguments) {
  const char *test = arguments[count - 1];
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i / N + i % N + 1;
  if (strcmp(test, "inside") == 0) {
    inside(N, a[0]);
    for (int i = 0; i < N; i++)
      for (int j = 0; j < N; j++)
        EXPECT(a[i][j] == i + j + (i % (N - 1) == 0 || j % (N - 1) == 0));
  } else if (strcmp(test, "mirror") == 0) {
    mirror(N, a);
    for (int i = 0; i < N * N; i++)
      EXPECT(a[i / N][i % N] == i / N + i % N + (i == N * N - 1));
  } else if (strcmp(test, "scratch") == 0) {
    EXPECT(scratch(N, N - 5) == 0);
  } else {
    EXPECT(scratch(N - 5, N) == 5 * N);
  }
}
