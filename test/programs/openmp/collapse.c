// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Collapsed nests may be deep, strided, triangular, imperfect or empty.
#include "check.h"

int main(int argc, char **argv) {
  int n = 10 + argc;
  int deep[3][4][5][11] = {0};
#pragma omp target teams distribute parallel for collapse(4)
  for (int i = 0; i < 3; i++)
    for (long j = 3; j >= 0; j--)
      for (unsigned k = 0; k < 5; k += 2)
        for (int l = 1; l < n; l++)
          deep[i][j][k][l] += i + j + k + l;
  for (int i = 0; i < 3; i++)
    for (int j = 0; j < 4; j++)
      for (int k = 0; k < 5; k++)
        for (int l = 0; l < n; l++)
          EXPECT(deep[i][j][k][l] == (k % 2 == 0 && l > 0 ? i + j + k + l : 0));

  int a[11][11] = {0}, i, j;
#pragma omp target teams distribute parallel for collapse(2)
  for (i = 0; i < n; i++)
    for (j = i; j < n; j++)
      a[i][j] += 1;
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < n; i++) {
    int weight = 10 * i;
    for (int j = 0; j < n; j++)
      a[i][j] += weight;
  }
  // Two negative trip counts must not multiply to a positive one.
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 5; i < argc; i++)
    for (int j = 5; j < argc; j++)
      a[0][0] = -1;
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++)
      EXPECT(a[i][j] == (j >= i) + 10 * i);

#pragma omp target parallel for collapse(2) lastprivate(i, j) map(i, j)
  for (i = 0; i < n; i += 2)
    for (j = n - 1; j > 3; j--)
      a[i][j] = 0;
  EXPECT(i == 12 && j == 3);

#pragma omp target parallel for collapse(2) lastprivate(i, j) map(i, j)
  for (i = 0; i < n; i++)
    for (j = 0; j <= i; j++)
      a[i][j] = 0;
  EXPECT(i == n && j == n);
}
