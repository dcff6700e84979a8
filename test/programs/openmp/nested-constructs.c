// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Constructs written one inside another share out a nest, level by level.
#include "check.h"

enum { N = 37, M = 45 };
static int a[N][M];

static void expectRounds(int rounds) {
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++)
      EXPECT(a[i][j] == rounds * (i * M + j));
}

int main(void) {
#pragma omp target
#pragma omp teams
#pragma omp distribute
  for (int i = 0; i < N; i++) {
    int row = i * M;
#pragma omp parallel
#pragma omp for
    for (int j = 0; j < M; j++)
      a[i][j] += row + j;
  }
  expectRounds(1);

#pragma omp target teams
#pragma omp distribute parallel for
  for (int i = 0; i < N; i++)
#pragma omp simd
    for (int j = 0; j < M; j++)
      a[i][j] += i * M + j;
  expectRounds(2);

#pragma omp target teams
#pragma omp loop
  for (int i = 0; i < N; i++)
#pragma omp loop
    for (int j = 0; j < M; j++)
      a[i][j] += i * M + j;
  expectRounds(3);

#pragma omp target parallel for
  for (int i = 0; i < N; i++)
#pragma omp parallel for
    for (int j = 0; j < M; j++)
      a[i][j] += i * M + j;
  expectRounds(4);

  // The second loop reads what other threads wrote in the first, in the team's own array.
#pragma omp target teams distribute
  for (int i = 0; i < N; i++) {
    int reversed[M];
#pragma omp parallel for
    for (int j = 0; j < M; j++)
      reversed[M - 1 - j] = i * M + j;
#pragma omp parallel for
    for (int j = 0; j < M; j++)
      a[i][j] += reversed[M - 1 - j];
  }
  expectRounds(5);

  int b[N * M];
#pragma omp target parallel map(alloc : b)
  {
#pragma omp for
    for (int k = 0; k < N * M; k++)
      b[N * M - 1 - k] = k;
#pragma omp for nowait
    for (int k = 0; k < N * M; k++)
      a[k / M][k % M] += b[N * M - 1 - k];
  }
  expectRounds(6);
}
