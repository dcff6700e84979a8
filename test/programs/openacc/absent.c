// RUN: %aclang -fopenacc %s -o %t
// RUN: not %t 0 2>&1 | FileCheck %s --check-prefixes=PARTLY,NOTE
// RUN: not %t 1 2>&1 | FileCheck %s --check-prefixes=UPDATE,NOTE
// RUN: not %t 2 2>&1 | FileCheck %s --check-prefixes=IMPLICIT,NOTE
// RUN: not %t 3 2>&1 | FileCheck %s --check-prefix=POINTER
// RUN: not %t 4 2>&1 | FileCheck %s --check-prefix=PRESENT
// RUN: not %t 5 2>&1 | FileCheck %s --check-prefix=ROUTINE
#include <openacc.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int grid[200] = {0}, n = 50, *other = calloc(10, sizeof(int));
  // NOTE-DAG: absent.c:[[@LINE+1]]: note: 'grid[0{{ ?: ?}}n]' was mapped here
#pragma acc enter data copyin(grid[0 : n])
  switch (atoi(argv[1])) {
  case 0:;
    // PARTLY-DAG: absent.c:[[@LINE+1]]: error: 'grid{{.*}}' is only partly on the device: it needs elements [25:50], and [0:50] are there
#pragma acc enter data copyin(grid[25 : n])
    break;
  case 1:;
    // UPDATE-DAG: absent.c:[[@LINE+1]]: error: 'grid{{.*}}' must be present, but is not on the device: it needs elements [100:50], and [0:50] are there
#pragma acc update self(grid[100 : n])
    break;
  case 2:
    // IMPLICIT-DAG: absent.c:[[@LINE+1]]: error: 'grid' is only partly on the device
#pragma acc parallel loop
    for (int i = 0; i < 2 * n; i++)
      grid[i] = i;
    break;
  case 3:
    // POINTER: absent.c:[[@LINE+1]]: error: the region uses 'other', but {{.*}} add copy(other[0:length])
#pragma acc serial present(grid[0 : n])
    other[grid[0]] = 1;
    break;
  case 4:
    // PRESENT: absent.c:[[@LINE+1]]: error: 'other' must be present
#pragma acc data present(other)
    other[0] = 1;
    break;
  default:
    // ROUTINE: error: 'acc_update_device({{.*}}, 40)' must be present
    acc_update_device(other, 40);
  }
}
