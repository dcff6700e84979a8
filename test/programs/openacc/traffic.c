// RUN: %aclang -O2 %openacc %s -o %t
// RUN: env ACLANG_LOG=verbose %on-device %t 2>&1 | FileCheck %s --implicit-check-not="copy '"
// A construct skips the transfers that would change nothing, and no others.
#include "check.h"

enum { N = 100 };

static void twice(double *out, double *in, int count) {
#pragma acc parallel loop
  for (int i = 0; i < count; i++)
    out[i] = 2 * in[i];
}

static void fill(double *out, int count) {
#pragma acc parallel loop copy(out[0 : N])
  for (int i = 0; i < count; i++)
    out[i] = i;
}

int main(void) {
  double *a = calloc(N, sizeof *a), *b = calloc(N, sizeof *b);
  // CHECK: copy 'out{{.*}}' from the device, 800 bytes
  fill(a, N);
  // CHECK: copy 'in' to the device, 400 bytes
  // CHECK: copy 'out' from the device, 400 bytes
  twice(b, a, N / 2);
  EXPECT(b[N / 2 - 1] == N - 2 && b[N / 2] == 0);

  // What is not overwritten must survive.
  // CHECK: copy 'out{{.*}}' to the device, 800 bytes
  // CHECK: copy 'out{{.*}}' from the device, 800 bytes
  fill(a, N - 1);
  EXPECT(a[N - 1] == N - 1);

  // So must what is read through an alias.
  // CHECK: copy '{{in|out}}' to the device, 800 bytes
  // CHECK: copy '{{in|out}}' from the device, 800 bytes
  twice(a, a, N);
  EXPECT(a[7] == 14);
}
