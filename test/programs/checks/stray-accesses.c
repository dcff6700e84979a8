// An access outside the data on the device ends the program, with its variable and its line.
// RUN: %aclang -O2 %offload -foffload-check --kernel-formats=source %s -o %t
// DEFINE: %{run} = not %t
// DEFINE: %{each} = %{run} 0 2>&1 | FileCheck %s --check-prefix=PAST && \
// DEFINE:   %{run} 1 2>&1 | FileCheck %s --check-prefix=BEFORE && \
// DEFINE:   %{run} 2 2>&1 | FileCheck %s --check-prefix=HOST && \
// DEFINE:   %{run} 3 2>&1 | FileCheck %s --check-prefix=GAP && \
// DEFINE:   %{run} 4 2>&1 | FileCheck %s --check-prefix=SEARCH
// RUN: %{each}
// RUN: %{run} 5 2>&1 | FileCheck %s --check-prefix=MEMBER
// RUN: %{run} 6 2>&1 | FileCheck %s --check-prefix=ROW
// RUN: %{run} 7 2>&1 | FileCheck %s --check-prefix=NOWHERE
// RUN: %{run} 8 2>&1 | FileCheck %s --check-prefix=BOUND
// REDEFINE: %{run} = not %lesser LESSER_DEVICE=no-svm,type=gpu %t
// RUN: %{each}
#include <stdlib.h>

enum { N = 128 };

struct Vector {
  int size;
  double *data;
};

static void store(double *into, int at) {
  // PAST: stray-accesses.c:[[@LINE+1]]: error: the device writes element 100 of 'a', which is outside the mapped range, elements [0:100]
  into[at] = 1;
}

int main(int argc, char **argv) {
  double *a = calloc(2 * N, sizeof *a), *b = calloc(2 * N, sizeof *b), *nowhere = NULL;
  double *rows[2] = {a, b};
  struct Vector v = {N, a}, *unmapped = &v;
  switch (atoi(argv[1])) {
  case 0:
    // PAST-NEXT: stray-accesses.c:[[@LINE+1]]: note: 'a[0:100]' was mapped here
#pragma omp target teams distribute parallel for map(a[0:100])
    for (int i = 0; i <= 100; ++i)
      store(a, i);
    break;
  case 1:
#pragma omp target teams distribute parallel for map(a[10:50], b[10:50])
    for (int i = 10; i < 60; ++i)
      // BEFORE: .c:[[@LINE+1]]: error: the device reads element 9 of 'b', which is outside the mapped range, elements [10:50]
      a[i] = b[i - 1];
    break;
  case 2:
#pragma omp target teams distribute parallel for map(a[0:N])
    for (int i = 0; i < N; ++i)
      // HOST: .c:[[@LINE+1]]: error: the device reads through 'b', which is a host pointer
      a[i] = b[i];
    break;
  case 3:
#pragma omp target map(a[0:10], a[20:10])
    // GAP: .c:[[@LINE+1]]: error: the device reads element 15 of 'a', which is outside the mapped range
    a[0] = a[13 + argc];
    break;
  case 4:
#pragma omp target map(a[0:N])
    // SEARCH: .c:[[@LINE+1]]: error: the device reads element 128 of 'a'
    for (int i = 0; a[i] == 0; ++i)
      a[0] = 0;
    break;
  case 5:
#pragma omp target teams distribute parallel for map(v)
    for (int i = 0; i < v.size; ++i)
      // MEMBER: .c:[[@LINE+1]]: error: the device writes through 'v.data', which is a host pointer
      v.data[i] = 1;
    break;
  case 6:
#pragma omp target teams distribute parallel for map(rows, rows[0][0:N], rows[1][0:N])
    for (int i = 0; i < 2; ++i)
      for (int j = 0; j < N + i; ++j)
        // ROW: .c:[[@LINE+1]]: error: the device writes element 128 of 'rows[]', which is outside the mapped range, elements [0:128]
        rows[i][j] = 1;
    break;
  case 7:
#pragma omp target
    // NOWHERE: .c:[[@LINE+1]]: error: the device writes through 'nowhere', which is a null pointer there
    *nowhere = 1;
    break;
  case 8:
    // BOUND: error: the device reads through 'unmapped.size', which is a host pointer
#pragma omp target teams distribute parallel for map(a[0:N])
    for (int i = 0; i < unmapped->size; ++i)
      a[i] = 1;
  }
}
