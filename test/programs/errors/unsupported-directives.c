// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A directive that is not lowered is refused by name, never ignored.

void work(int *a) {
#pragma omp target map(a[0 : 1])
  {
    // CHECK: unsupported-directives.c:[[#@LINE+1]]:[[#]]: error: '#pragma omp task'
#pragma omp task
    a[0]++;
  }
#pragma omp target map(a[0 : 8])
  {
    // CHECK: unsupported-directives.c:[[#@LINE+1]]:[[#]]: error: '#pragma omp taskloop'
#pragma omp taskloop
    for (int i = 0; i < 8; i++)
      a[i]++;
  }
}
