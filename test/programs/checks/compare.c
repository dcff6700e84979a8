// The compare mode names the first element that differs, and lets rounding pass.
// RUN: %aclang -O2 %offload -fopenacc -foffload-check=compare --kernel-formats=source %s -o %t
// RUN: not %t 2>&1 | FileCheck %s --implicit-check-not=error:
// RUN: not env ACLANG_TOLERANCE=0 %t 2>&1 | FileCheck %s --check-prefix=EXACT
// RUN: env ACLANG_CHECK=bounds %t
#include "check.h"
#include <omp.h>
#include <openacc.h>

enum { N = 1000 };

int main(void) {
  static double a[N];
  static int counts[N];
  // CHECK: compare.c:[[@LINE+1]]: error: after this region, element 37 of 'a' is 37 on the device, but -1 on the host
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < N; ++i)
    a[i] = i >= 37 && omp_is_initial_device() ? -1 : i;
  EXPECT(a[N - 1] == N - 1);

  // CHECK: compare.c:[[@LINE+1]]: error: after this region, element 12 of 'counts' is -3 on the device, but 0 on the host
#pragma acc parallel loop copy(counts[10:100])
  for (int i = 10; i < 110; ++i)
    counts[i] -= i >= 12 && !acc_on_device(acc_device_host) ? 3 : 0;
  EXPECT(counts[12] == -3);

  float sum = 0;
  // EXACT: compare.c:[[@LINE+1]]: error: after this region, 'sum' is
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < N; ++i)
    sum += 0.1f;

  // CHECK: compare.c:[[@LINE+1]]: warning: the region at line [[@LINE+1]] is not compared with the host, because it would print twice
#pragma omp target
  printf("once\n");
  // CHECK: error: -foffload-check found 2 mistakes
}
