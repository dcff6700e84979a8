// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 -ffast-math %offload --offload-arch=cpu -Rpass=offload %s %t.o -o %t 2>&1 \
// RUN:   | FileCheck %s
// RUN: %on-device %t
// RUN: %aclang -O2 %offload --emit=ir -Rpass=offload %s -o %t.ir 2>&1 \
// RUN:   | FileCheck %s --check-prefix=STRICT
// Only under -ffast-math may the lanes run along a sum that no clause declares.
#include "Inputs/compare.h"

// CHECK: vectorized along 'j'
// STRICT-NOT: along 'j'
// STRICT: along 'i'
static void rowSums(int n, int m, int p) {
  float *a = ARRAY(float, n * m), *b = ARRAY(float, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    float sum = 1;
    for (int j = 0; j < m; j++)
      sum = a[i * m + j] * 2 + sum - a[j];
    b[i] = sum;
  }
}

// CHECK-NOT: along 'k'
static void runningValue(int n, int m, int p) {
  float *a = ARRAY(float, n * m), *b = ARRAY(float, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    float value = 1;
    for (int k = 0; k < m; k++)
      value = a[i * m + k] - value;
    b[i] = value;
  }
}

NESTS(NEST(rowSums), NEST(runningValue));
SIZES({1, 1}, {19, 53});
