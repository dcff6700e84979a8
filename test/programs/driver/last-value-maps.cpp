// RUN: %aclangxx %offload --offload-arch=cpu %s -o %t && %on-device %t
// RUN: not %aclangxx %offload -DPOINTER -c %s -o %t.o 2>&1 | FileCheck %s
// A last value comes back from a combined construct without a map, as OpenMP 5 says.
#include "check.h"

template <class T> struct Counter {
  T last(int n) {
    T x = -1;
#pragma omp target teams distribute parallel for lastprivate(x)
    for (int i = 0; i < n; i++)
      x = i;
    return x;
  }
};

int main() {
  EXPECT(Counter<double>().last(10) == 9);

  int values[40] = {}, i = 0, step = 3, both = 5, mapped = 0, untouched = 1;
#pragma omp target parallel for lastprivate(i, both, mapped) firstprivate(both) linear(step : 2)   \
    map(values[0 : step + 37]) map(tofrom : mapped) num_threads(1)
  for (i = 0; i < 40; i++) {
    values[i] = step;
    step += 2;
    both++;
    mapped = i;
    untouched = 2;
  }
  EXPECT(values[39] == 81 && step == 83 && i == 40 && both == 45 && mapped == 39 && untouched == 1);

#ifdef POINTER
  int *p = values;
  // CHECK: maps.cpp:[[#@LINE+1]]:[[#]]: error: a pointer {{.*}} step an index instead
#pragma omp target parallel for linear(p)
  for (int k = 0; k < 40; k++)
    *p++ = k;
#endif
}
