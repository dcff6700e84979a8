// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A clause that is not lowered is refused by name, never ignored.
#include <omp.h>

void work(int *a) {
#pragma omp target map(a[0 : 1])
  {
    omp_event_handle_t event;
    // CHECK: unsupported-clauses.c:[[#@LINE+1]]:[[#]]: error: this 'detach' clause
#pragma omp task detach(event)
    a[0]++;
  }
}
