// RUN: not %aclang -fhmpp -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not='Stack dump'
#pragma hmpp fill codelet, target=CUDA
void fill(int a[4]) { a[0] = 1; }
// CHECK: unfinished-call.c:[[@LINE+1]]:{{.*}} error: the call site of 'fill' must be a call
#pragma hmpp fill callsite
