// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A call through a pointer needs to know the functions that it may reach.

void work(int *a, int (*step)(int)) {
#pragma omp target map(a[0 : 1])
  // CHECK: function-pointer.c:[[#@LINE+1]]:[[#]]: error: this file declares no function that this pointer
  a[0] = step(a[0]);
}
