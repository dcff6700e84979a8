// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// The format of a printf must be one that OpenCL can print.
#include <stdio.h>

void work(const char *text) {
#pragma omp target map(to : text[0 : 8])
  // CHECK: printf-format.c:[[#@LINE+1]]:[[#]]: error: {{.*}}not a string literal
  printf(text, 1);
#pragma omp target map(to : text[0 : 8])
  // CHECK: printf-format.c:[[#@LINE+1]]:[[#]]: error: printf's '%*f' needs a constant
  printf("%*f\n", text[0], 1.0);
}
