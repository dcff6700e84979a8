// RUN: %aclang -O2 %offload %s -o %t
// RUN: not %t 2>&1 | FileCheck %s --check-prefix=ASSERT
// RUN: not %t pointer 2>&1 | FileCheck %s --check-prefix=POINTER
// What cannot be refused while compiling ends the program with its line, and no signal.
#include <assert.h>
#include <stdio.h>
#include <stdlib.h>

static int hostOnly(int x) { return rand() + x; }

static int checked(const int *data, long i) {
  // ASSERT: failures-on-the-device.c:[[#@LINE+1]]: error: the assertion 'i < 100' failed on the device
  assert(i < 100);
  return data[i];
}

int main(int argc, char **argv) {
  int data[100] = {0}, sum = 0;
  int (*function)(int) = hostOnly;
  if (argc > 1) {
#pragma omp target map(sum)
    // POINTER: failures-on-the-device.c:[[#@LINE+1]]: error: this call reaches 'hostOnly', {{.*}}'rand'
    sum = function(1);
  }
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < 1000; ++i)
    sum += checked(data, i == 500 ? 1L << 40 : i % 100);
  // ASSERT-NOT: survived
  printf("survived %d\n", sum);
}
