// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// OpenCL has no function pointers.

void work(int *a, int (*step)(int)) {
#pragma omp target map(a[0 : 1])
  // CHECK: function-pointer.c:[[#@LINE+1]]:[[#]]: error: {{.*}}function pointer
  a[0] = step(a[0]);
}
