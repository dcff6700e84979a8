// RUN: not %aclangxx %offload -c %s -o %t.o 2>&1 | FileCheck %s
// Exceptions are refused at the user's line, also where a library's header throws them.
#include <array>

static int checked(int x) {
  if (x < 0)
    // CHECK: exceptions.cpp:[[#@LINE+1]]:[[#]]: error: throwing an exception
    throw x;
  return x;
}

void work(std::array<int, 4> &a) {
#pragma omp target map(a)
  // CHECK: exceptions.cpp:[[#@LINE+1]]:[[#]]: note: in 'checked'
  a[0] = checked(a[1]);
#pragma omp target map(a)
  // CHECK: exceptions.cpp:[[#@LINE+1]]:[[#]]: error: 'at' cannot run on a device: {{.*}}exception
  a[0] = a.at(a[1]);
#pragma omp target map(a)
  {
    // CHECK: exceptions.cpp:[[#@LINE+1]]:[[#]]: error: catching an exception
    try {
      a[0] = 1;
    } catch (int) {
      a[0] = 2;
    }
  }
}
