// REQUIRES: x86_64
// RUN: %aclang -I %checkout/test/support %s %S/Inputs/image-v1.o -o %t
// RUN: %on-device --tuned %t
// RUN: env ACLANG_KERNEL_FORMAT=spir ACLANG_DEVICE_CLASS=gpu OMP_TARGET_OFFLOAD=mandatory %t
// An object with an image of format 1 links and runs with this runtime.
#include "check.h"

long relax(int n, int steps, int *a);

int main(void) {
  int a[100] = {0};
  EXPECT(relax(100, 2, a) == 100 * (3 + 6));
  EXPECT(a[0] == 6 && a[99] == 6);
}
