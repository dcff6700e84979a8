// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Variable-length arrays keep their shape as captures, parameters, pointers and locals.
#include "check.h"

static void fill(int n, int m, int l, double a[n][m][l]) {
#pragma omp target teams distribute parallel for collapse(2) map(from : a[0 : n])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      for (int k = 0; k < l; k++)
        a[i][j][k] = 100 * i + 10 * j + k;
}

static double corner(int m, int l, double plane[m][l]) { return plane[m - 1][l - 1]; }

int main(int argc, char **argv) {
  int n = 4 + argc, m = 2 + argc, l = 6 + argc;
  double a[n][m][l], out[n];
  fill(n, m, l, a);
  EXPECT(a[0][0][1] == 1 && a[3][1][5] == 315 && a[4][2][6] == 426);

  // The shape was fixed at the declaration.
  int columns = m;
  long (*rows)[columns] = calloc(n, sizeof *rows);
  columns = 1000;
#pragma omp target teams distribute parallel for map(rows[0 : n])
  for (int i = 0; i < n; i++) {
    long (*row)[m] = rows + i;
    (*row)[0] = sizeof a + sizeof a[0] + sizeof *rows;
    rows[i][1] = row - rows;
    rows[i][2] = corner(m, l, a[i]);
  }
  for (int i = 0; i < n; i++)
    EXPECT(rows[i][0] == sizeof a + sizeof a[0] + sizeof *rows && rows[i][1] == i &&
           rows[i][2] == 100 * i + 26);
  free(rows);

#pragma omp target teams distribute parallel for map(from : out)
  for (int i = 0; i < n; i++) {
    double scratch[m][l];
    for (int j = 0; j < m; j++)
      for (int k = 0; k < l; k++)
        scratch[m - 1 - j][l - 1 - k] = a[i][j][k];
    out[i] = corner(m, l, scratch) + scratch[0][0];
  }
  for (int i = 0; i < n; i++)
    EXPECT(out[i] == 200 * i + 26);

#pragma omp target map(from : out)
  {
    int squares[2 * n];
#pragma omp parallel for
    for (int i = 0; i < 2 * n; i++)
      squares[i] = i * i;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      out[i] = squares[2 * i + 1];
  }
  EXPECT(out[0] == 1 && out[4] == 81);
}
