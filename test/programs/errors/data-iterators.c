// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// Clang would move the wrong data for these.

void work(int *a) {
  // CHECK: data-iterators.c:[[#@LINE+1]]:[[#]]: error: an 'iterator' in a data clause
#pragma omp target update to(iterator(i = 0 : 8) : a[i])
}
