// RUN: %aclang %offload -c %s -o %t.o
// DEFINE: %{theirs} = -c %S/Inputs/threads.c -o %t.theirs.o
// DEFINE: %{run} = %aclang %t.theirs.o %t.o -o %t && %on-device %t
// RUN: gcc %{theirs} && %{run}
// RUN: gcc -fopenmp %{theirs} && %{run}
// RUN: clang -fopenmp %{theirs} && %{run}
// RUN: %aclang -fopenmp %t.theirs.o %t.o -o %t && %on-device %t
// Objects of GCC and Clang share a program, and one OpenMP runtime, with offloading ones.
#include "check.h"

#include <omp.h>

int sumBelow(int n);

int main(void) {
  int sum = sumBelow(100);
#pragma omp target map(sum)
  sum += !omp_is_initial_device();
  EXPECT(sum == 4951 && omp_get_num_devices() > 0);
}
