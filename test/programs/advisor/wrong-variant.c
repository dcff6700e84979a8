// A program whose output shows where a loop ran must not pass as agreeing.
// RUN: not %advisor --measure --repeats 1 %s 2>&1 | FileCheck %s
// CHECK: FAILED: it printed '1' for '0'
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int main(void) {
  static int a[100];
#pragma omp parallel for
  for (int i = 0; i < 100; i++)
    a[i] = i;
  printf("%d\n", a[0] + (strcmp(getenv("ACLANG_STOPWATCH_CHOICES"), " 0") != 0));
}
