// RUN: %aclang -O2 %openacc %s -o %t && %on-device %t 2>&1 | FileCheck %s
// The same answers come when the driver cannot build kernels, and the host stands in.
// RUN: env POCL_EXTRA_BUILD_FLAGS=-bad-flag ACLANG_DEVICE=Portable ACLANG_CACHE_DIR=%t.cache %t 2>&1 | FileCheck %s --check-prefixes=CHECK,HOST
// HOST-DAG: warning: {{.*}} running on the host
#include "check.h"

#include <openacc.h>

enum { N = 8 };

struct Vector {
  int size;
  int *values;
};

static void add(int *values, int first, int count, int amount) {
#pragma acc parallel loop no_create(values[first : count])
  for (int i = first; i < first + count; i++)
    values[i] += amount;
}

static void *onDevice(void *pointer) {
  void *value;
  acc_memcpy_from_device(&value, acc_deviceptr(pointer), sizeof value);
  return value;
}

static void counts(void) {
  int a[N] = {1, 1}, *p = a;
#pragma acc data copy(a)
  {
    add(a, 0, N, 1);
#pragma acc enter data copyin(a[1 : 2])
#pragma acc enter data copyin(a)
#pragma acc exit data copyout(a) finalize
    EXPECT(a[0] == 1 && acc_is_present(a, sizeof a));
#pragma acc enter data create(a)
  }
  EXPECT(a[0] == 1);
  a[1] = 10;
#pragma acc data copy(always : a[1 : 1])
  add(a, 0, N, 1);
  EXPECT(a[0] == 1 && a[1] == 11);
  // CHECK-DAG: data.c:[[@LINE+1]]: warning: 'p' {{.*}} stands for the data that it points to
#pragma acc exit data copyout(p)
  EXPECT(a[0] == 3 && !acc_is_present(a, 1));

#pragma acc update self(a) if_present
#pragma acc data no_create(a)
  EXPECT(!acc_is_present(a, 1));
#pragma acc data copyout(zero : a[2 : 4])
  add(a, 2, 2, 5);
  EXPECT(a[1] == 11 && a[2] == 5 && a[5] == 0 && a[6] == 2);
}

static void members(void) {
  int values[N] = {0};
  struct Vector v = {N, values};
#pragma acc enter data copyin(v, v.values[0 : N])
#pragma acc enter data attach(v.values)
#pragma acc parallel loop present(v, v.values[0 : N])
  for (int i = 0; i < v.size; i++)
    v.values[i] = i;
  acc_detach(&v.values);
#pragma acc update self(v) device(v)
  EXPECT(v.values == values && onDevice(&v.values) == acc_deviceptr(values) && values[3] == 0);
#pragma acc exit data copyout(v.values[0 : N])
  EXPECT(onDevice(&v.values) == values && values[3] == 3);
#pragma acc exit data delete(v)
}

static void rows(void) {
  enum { ROWS = 50000 };
  int *block = calloc(ROWS * N, sizeof(int)), **row = malloc(ROWS * sizeof(int *));
  for (int i = 0; i < ROWS; i++)
    row[i] = block + i * N;
#pragma acc data copy(row[0 : ROWS][0 : N])
  {
#pragma acc parallel loop
    for (int i = 0; i < ROWS; i++)
      for (int j = 0; j < N; j++)
        row[i][j] += i + j;
#pragma acc update self(row[7 : 1][1 : 2])
    EXPECT(row[7][0] == 0 && row[7][2] == 9 && row[7][3] == 0);
  }
  EXPECT(row[ROWS - 1] == block + (ROWS - 1) * N && row[ROWS - 1][1] == ROWS);
  EXPECT(!acc_is_present(row, 1) && !acc_is_present(block, 1));
}

static void columns(void) {
  int grid[N][N] = {{0}};
#pragma acc data copy(grid[1 : 3][2 : 2])
  {
    add(&grid[1][2], 0, 2 * N + 2, 1);
    grid[2][0] = 7;
  }
  EXPECT(grid[1][2] == 1 && grid[3][3] == 1 && grid[1][4] == 0 && grid[2][0] == 7);
}

int main(void) {
  counts();
  members();
  rows();
  columns();
}
