// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// An error inside a function lists the calls that lead to it from the region.
#include <stdio.h>

// CHECK: call-chain.c:[[#@LINE+1]]:[[#]]: error: 'fopen' cannot run on a device
static int exists(void) { return fopen("input", "r") != NULL; }

// CHECK-NEXT: call-chain.c:[[#@LINE+1]]:[[#]]: note: in 'exists', which is called here
static int load(void) { return exists() + 1; }

void work(int *a) {
#pragma omp target map(a[0 : 1])
  // CHECK-NEXT: call-chain.c:[[#@LINE+1]]:[[#]]: note: in 'load', which is called here
  a[0] = load();
}
