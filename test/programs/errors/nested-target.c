// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A region cannot call a function that holds another; the message suggests 'target data'.

static void increment(int *a) {
  // CHECK: nested-target.c:[[#@LINE+1]]:[[#]]: error: {{.*}}inside another{{.*}}'target data'
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 8; i++)
    a[i]++;
}

void work(int *a) {
#pragma omp target map(a[0 : 8])
  increment(a);
}
