// RUN: %advisor %s | FileCheck %s
// RUN: %advisor --json %s | %python %S/Inputs/check_json.py
// RUN: %advisor --measure --repeats 1 --json %s | %python %S/Inputs/check_json.py --measured
// RUN: bash %S/Inputs/every-variant.sh 10 %t.c %advisor %s -- %stock-clang %t.c -o %t -- env OMP_TARGET_OFFLOAD=mandatory %t
// RUN: %advisor %s -o %t.c && %aclang %offload -O2 %t.c -o %t && %on-device %t
#include "check.h"

// CHECK: variants.c:[[@LINE+10]]: the loop over 'i', with m = 70, n = 50
// CHECK-DAG: target teams distribute parallel for{{$}}
// CHECK-DAG: target teams distribute parallel for collapse(2){{$}}
// CHECK-DAG: target teams distribute parallel for simd collapse(2){{$}}
// CHECK-DAG: target teams distribute > parallel for{{$}}
// CHECK-DAG: schedule(dynamic)
// CHECK-DAG: with i and j interchanged
// CHECK: host {{.*}} as it is
static void transpose(int n, int m, const double *from, double *to) {
  int i, j;
#pragma omp parallel for private(j)
  for (i = 0; i < n; i++)
    for (j = 0; j < m; j++)
      to[j * n + i] = 2 * from[i * m + j];
}

int main(void) {
  static double from[50 * 70], to[70 * 50];
  for (int i = 0; i < 50 * 70; i++)
    from[i] = i;
  transpose(50, 70, from, to);
  for (int i = 0; i < 50 * 70; i++)
    EXPECT(to[i % 70 * 50 + i / 70] == 2 * i);
}
