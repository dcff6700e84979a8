// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload -Rpass-missed=offload %s %t.o -o %t 2>&1 | FileCheck %s
// RUN: %on-device --general %t
// A nest that cannot be modelled runs its general kernel, and a remark says why.
#include "Inputs/compare.h"

// CHECK: remark: {{.*}} not tiled or vectorized: it writes 'b', whose subscripts are not affine
static void scatter(int n, int m, int p) {
  int *a = ARRAY(int, n), *b = ARRAY(int, 8 * n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    b[8 * i + a[i] + 3] = i;
}

// CHECK: remark: {{.*}} not tiled or vectorized: it writes 'a', whose subscripts are not affine
static void squares(int n, int m, int p) {
  int *a = ARRAY(int, n * n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    a[i * i] = i;
}

// CHECK: remark: {{.*}} not tiled or vectorized: it synchronizes or prints
static void histogram(int n, int m, int p) {
  int *a = ARRAY(int, n), *counts = ARRAY(int, 8);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
#pragma omp atomic
    counts[a[i] + 3]++;
  }
}

// CHECK: remark: {{.*}} not tiled or vectorized: it follows a pointer that changes
static void movingPointer(int n, int m, int p) {
  int *a = ARRAY(int, n * m);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    int *next = a + i * m;
    for (int j = 0; j < m; j++)
      *next++ = j;
  }
}

// CHECK: remark: {{.*}} not tiled or vectorized: it has a reduction on the array
static void arrayMaximum(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *most = ARRAY(int, m);
#pragma omp target teams distribute parallel for reduction(max : most[0 : m])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      if (a[i * m + j] > most[j])
        most[j] = a[i * m + j];
}

// CHECK: remark: {{.*}} not tiled or vectorized: its iterations cannot be shown to be independent
static void independentByData(int n, int m, int p) {
  int *a = ARRAY(int, n), *found = ARRAY(int, 1);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    if (i * i == 49)
      found[0] = a[i];
}

NESTS(NEST(scatter), NEST(squares), NEST(histogram), NEST(movingPointer), NEST(arrayMaximum),
      NEST(independentByData));
SIZES({1, 1}, {37, 35});
