// RUN: %aclang -O2 %offload %s -o %t
// DEFINE: %{run} = OMP_TARGET_OFFLOAD=mandatory ACLANG_DEVICE=Oclgrind oclgrind --data-races %t
// RUN: env ACLANG_DEVICE_CLASS=cpu %{run} 2>&1 | count 0
// RUN: env ACLANG_DEVICE_CLASS=gpu %{run} 2>&1 | count 0
// Oclgrind has no shared virtual memory, and reports each race and each access out of bounds.
#include "check.h"

enum { N = 13 };

int main(void) {
  int a[N][N], square[N][N], total = 0;
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = i;

#pragma omp target data map(to : a) map(from : square[1 : N - 1])
  {
#pragma omp target teams distribute parallel for collapse(2) map(alloc : square[1 : N - 1])
    for (int i = 1; i < N; i++)
      for (int j = 0; j < N; j++) {
        square[i][j] = 0;
        for (int k = 0; k < N; k++)
          square[i][j] += a[i][k] * a[k][j];
      }
#pragma omp target teams distribute parallel for reduction(+ : total) map(alloc : square[1 : N - 1])
    for (int i = 1; i < N; i++)
      total += square[i][i];
  }

  int columnSum = N * (N - 1) / 2;
  for (int i = 1; i < N; i++)
    for (int j = 0; j < N; j++)
      EXPECT(square[i][j] == i * columnSum);
  EXPECT(total == columnSum * columnSum);
}
