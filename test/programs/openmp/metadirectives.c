// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// A metadirective chooses at run time where it must, and the two sides may choose differently.
#include "check.h"

#include <omp.h>

#define OFFLOAD_IF(wanted) _Pragma("omp metadirective when(user = {condition(wanted)} : target map(onHost))")

static int hostIterations(int size, int wanted) {
  int count = 0;
#pragma omp metadirective when(user = {condition(wanted && size > 10)} : target teams distribute parallel for reduction(+ : count)) \
    when(user = {condition(size > 5)} : parallel for reduction(+ : count)) default(nothing)
  for (int i = 0; i < size; ++i)
    if (omp_is_initial_device())
      ++count;
    else
      count += 1000;
  return count;
}

int main(int argc, char **argv) {
  EXPECT(hostIterations(20, 1) == 20000 && hostIterations(20, 0) == 20);
  EXPECT(hostIterations(8, 1) == 8 && hostIterations(2, 1) == 2);
  for (int wanted = 0; wanted < 2; ++wanted) {
    int onHost = -1;
    OFFLOAD_IF(wanted) { onHost = omp_is_initial_device(); }
    EXPECT(onHost == !wanted);
  }

  int device = omp_get_default_device(), moved = 0;
#pragma omp metadirective when(target_device = {device_num(device), kind(nohost)} : target map(moved)) default(nothing)
  moved = !omp_is_initial_device();
  EXPECT(moved);

  // Only the host's choice uses `threads`, which puts it first among the arguments.
  int threads = argc + 1, first = argc + 2, second = argc + 3, out[4];
#pragma omp target map(from : out)
#pragma omp metadirective when(device = {kind(nohost)} : simd) default(parallel for num_threads(threads))
  for (int i = 0; i < 4; ++i)
    out[i] = 10 * first + second + i;
  EXPECT(out[3] == 37);

  int members = 0;
#pragma omp target map(members)
#pragma omp metadirective when(construct = {target} : parallel num_threads(3)) default(nothing)
  {
#pragma omp atomic
    ++members;
  }
  EXPECT(members == 3);
}
