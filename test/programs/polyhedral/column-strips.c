// RUN: %aclang -O2 %offload --offload-arch=cpu %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload --offload-arch=cpu --emit=opencl %s | FileCheck %s
// CHECK-DAG: j_paired
// CHECK-DAG: prefetch
// CHECK-DAG: ACLANG_LANE(float, w[
#include "check.h"

#include <string.h>

enum { Most = 150 };
static float weights[Most][Most], got[Most][Most], wanted[Most][Most];

// Two strips of lanes share each weight that they load.
static void mixRows(int m, int n, float w[Most][Most], float b[Most][Most], int offloads) {
#pragma omp target teams distribute parallel for map(to : w[0 : m]) map(b[0 : m]) if(target : offloads)
  for (int j = 0; j < n; j++)
    for (int i = 0; i < m; i++) {
      for (int k = i + 1; k < m; k++)
        b[i][j] += w[k][i] * b[k][j];
      b[i][j] /= 64;
    }
}

// The lanes walk down columns of `b`, and gather from `w`.
static void sweep(int m, int n, float w[Most][Most], float b[Most][Most], int offloads) {
#pragma omp target teams distribute parallel for map(to : w[0 : n]) map(b[0 : m]) if(target : offloads)
  for (int j = 0; j < n; j++)
    for (int i = 1; i < m; i++)
      b[i][j] = (b[i][j] + w[j][i]) / (1 + b[i - 1][j]);
}

int main(void) {
  static const int widths[] = {1, 15, 16, 31, 32, 33, 48, 79, Most};
  for (int turn = 0; turn < 9; turn++) {
    for (int i = 0; i < Most; i++)
      for (int j = 0; j < Most; j++) {
        weights[i][j] = (float)((i + 2 * j) % 3);
        got[i][j] = (float)((3 * i + j) % 7);
      }
    memcpy(wanted, got, sizeof got);
    for (int offloads = 0; offloads < 2; offloads++) {
      mixRows(37, widths[turn], weights, offloads ? got : wanted, offloads);
      sweep(37, widths[turn], weights, offloads ? got : wanted, offloads);
    }
    for (int i = 0; i < Most; i++)
      for (int j = 0; j < Most; j++)
        EXPECT(got[i][j] >= wanted[i][j] * 0.9999F && got[i][j] <= wanted[i][j] * 1.0001F);
  }
}
