// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// OpenCL has no variable argument lists.

static int first(int count, ...) { return count; }

void work(int *a) {
#pragma omp target map(a[0 : 1])
  // CHECK: variadic-function.c:[[#@LINE+1]]:[[#]]: error: 'first' takes a variable number
  a[0] = first(1, 2);
}
