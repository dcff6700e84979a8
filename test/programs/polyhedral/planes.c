// RUN: %aclang -O2 %offload --offload-arch=cpu -Minfo %s -o %t 2>&1 | FileCheck %s
// RUN: env ACLANG_LOG=verbose %on-device %t 2>&1 | grep ': launch' | FileCheck %s --check-prefix=RAN
// Planes that constants choose do not hide the independence of the outer loop.
#include "check.h"

enum { K = 9, J = 7, I = 21 };
static double fixed[3][2][K][J][I];

static void declared(int nk) {
  // CHECK: planes.c:[[@LINE+1]]:{{.*}} tiled over 'k', 'j', 'i'
#pragma omp target teams distribute parallel for collapse(3)
  for (int k = 0; k < nk; k++)
    for (int j = 0; j < J; j++)
      for (int i = 0; i < I; i++) {
        int m = 0;
        fixed[m][1][k][j][i] = k + j + i;
        m = 2;
        fixed[m][0][k][j][i] = 2 * fixed[0][1][k][j][i];
        fixed[m][1][k][j][i] = -1;
      }
}

static void flat(double *f, int plane, int rows, int n) {
  // CHECK: planes.c:[[@LINE+1]]:{{.*}} tiled over 'j', 'i'
#pragma omp target teams distribute parallel for collapse(2) map(f[0 : 2 * plane + rows * n])
  for (int j = 0; j < rows; j++)
    for (int i = 0; i < n; i++) {
      f[j * n + i] += 1;
      f[plane + j * n + i] += 10;
      f[2 * plane + j * n + i] += 100;
    }
}

int main(void) {
  // RAN: declared_{{.*}}tiled
  declared(K);
  for (int k = 0; k < K; k++)
    for (int j = 0; j < J; j++)
      for (int i = 0; i < I; i++)
        EXPECT(fixed[2][0][k][j][i] == 2 * (k + j + i) && fixed[2][1][k][j][i] == -1 &&
               fixed[1][0][k][j][i] == 0);

  static double f[3 * J * I];
  // RAN-NEXT: flat_{{.*}}tiled
  flat(f, J * I, J, I);
  // The planes coincide, so the guess at the shape fails its check.
  // RAN-NEXT: flat_{{.*}}loop
  flat(f, 0, J, I);
  for (int i = 0; i < J * I; i++)
    EXPECT(f[i] == 112 && f[J * I + i] == 10 && f[2 * J * I + i] == 100);
}
