// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A type that a device lacks is named where the region uses it.

void work(double *a) {
#pragma omp target map(a[0 : 1])
  {
    // CHECK: unsupported-types.c:[[#@LINE+1]]:[[#]]: error: {{.*}}'long double'
    long double wide = a[0];
    a[0] = wide * wide;
  }
#pragma omp target map(a[0 : 1])
  {
    // CHECK: unsupported-types.c:[[#@LINE+1]]:[[#]]: error: {{.*}}'__int128'
    __int128 wide = a[0];
    a[0] = wide * wide;
  }
}
