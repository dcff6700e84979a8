// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A function that the file only declares cannot go into a kernel.
int elsewhere(int);

void work(int *a) {
#pragma omp target map(a[0 : 1])
  // CHECK: undefined-function.c:[[#@LINE+1]]:[[#]]: error: 'elsewhere' {{.*}} not in this file
  a[0] = elsewhere(1);
}
