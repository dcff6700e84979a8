// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %aclang %offload -I %S/Inputs -MD -c %s -o made.o && FileCheck %s < made.d
// RUN: %aclang %offload -I %S/Inputs -MMD -MT made.o -MF named.d -c %s -o other.o
// RUN: FileCheck %s < named.d
// RUN: %aclang %offload -I %S/Inputs -MM -MT made.o %s | FileCheck %s
// CHECK: {{^}}made.o:
// CHECK: dependency-file.c
// CHECK: factor.h
// CHECK-NOT: made.o:
#include "factor.h"

int scaled(int value) {
#pragma omp target map(tofrom : value)
  value *= FACTOR;
  return value;
}
