// REQUIRES: x86_64
// RUN: %aclang %offload %s %S/Inputs/image-v5.o -o %t
// RUN: not %t 2>&1 | FileCheck %s
// An object with an image of format 5, whose kernels and host code have checks.
// CHECK: image-v5.c:8: error: the host reads 'a', but the device's newer value was never fetched
// CHECK: image-v5.c:7: error: the device writes element 8 of 'a', which is outside the mapped range

int lastSquare(int count, int mapped, int *a);

int main(void) {
  static int a[9];
  lastSquare(9, 9, a);
  lastSquare(9, 8, a);
}
