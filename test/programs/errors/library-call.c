// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A library function that a device lacks is named, with its line, in every region that calls one.
#include <stdio.h>
#include <stdlib.h>

void work(int *a) {
#pragma omp target map(a[0 : 1])
  // CHECK: library-call.c:[[#@LINE+1]]:[[#]]: error: 'fopen' cannot run on a device
  a[0] = fopen("input", "r") != NULL;
#pragma omp target map(a[0 : 1])
  // CHECK: library-call.c:[[#@LINE+1]]:[[#]]: error: 'getenv' cannot run on a device
  a[0] = getenv("HOME") != NULL;
#pragma omp target teams distribute parallel for map(a[0 : 8])
  for (int i = 0; i < 8; i++)
    // CHECK: library-call.c:[[#@LINE+1]]:[[#]]: error: 'rand' cannot run on a device
    a[i] = rand();
}
