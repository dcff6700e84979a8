// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A directive that is not lowered is refused by name, never ignored.
#include <omp.h>

void work(int *a) {
#pragma omp target map(a[0 : 1])
  {
    omp_depend_t object;
    // CHECK: unsupported-directives.c:[[#@LINE+1]]:[[#]]: error: '#pragma omp depobj'
#pragma omp depobj(object) depend(in : a[0])
  }
}
