// Arrays that overlap would fall apart on a device, so such a call stays on the host.
// RUN: %advisor %s -o %t.c && %aclang %offload -O2 %t.c -o %t && %on-device %t
// RUN: %stock-clang %t.c -o %t && %t
// RUN: %advisor --assume-restrict --diff --variant 1 %s | FileCheck %s
// CHECK: -#pragma omp parallel for
// CHECK-NEXT: +#pragma omp target teams distribute
// CHECK-NOT: (char *)
// CHECK-NOT: {{^[-+] *for}}
#include "check.h"

static void twice(int n, float *a, const float *b) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    a[i] = 1;
    a[i] += b[i];
  }
}

int main(void) {
  float a[9] = {0}, b[9] = {[8] = 5};
  twice(9, a, b);
  EXPECT(a[8] == 6);
  twice(9, a, a);
  EXPECT(a[8] == 2);
}
