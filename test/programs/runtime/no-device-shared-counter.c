// RUN: rm -rf %t.none && mkdir %t.none
// RUN: %aclang -O0 %offload %s -o %t
// RUN: env OCL_ICD_VENDORS=%t.none OMP_NUM_THREADS=8 %t 2>&1 | FileCheck %s
// RUN: env OMP_TARGET_OFFLOAD=disabled OMP_NUM_THREADS=8 %t
// A counter that is private on the device must not race on the host. Three constructs warn once.
// CHECK: warning: no OpenCL device
// CHECK-NOT: warning
#include "check.h"

enum { Rows = 64, Columns = 100000 };

int main(void) {
  long sums[Rows] = {0};
  int i, j;
#pragma omp target data map(tofrom : sums)
  {
#pragma omp target teams distribute parallel for
    for (i = 0; i < Rows; i++)
      for (j = 0; j < Columns; j++)
        sums[i] += j;
#pragma omp target parallel for
    for (i = 0; i < Rows; i++)
      for (j = 0; j < Columns; j++)
        sums[i] += j;
  }
  for (i = 0; i < Rows; i++)
    EXPECT(sums[i] == (long)Columns * (Columns - 1));
}
