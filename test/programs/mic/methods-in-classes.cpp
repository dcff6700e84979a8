// A directive cannot see the variables of a method that is defined in its class.
// RUN: not %aclangxx -fmic-offload -c %s -o %t.o 2>&1 | FileCheck %s
// clang-format off
struct Counter {
  static int count() {
    int total = 0;
#pragma offload target(mic)
    // CHECK: methods-in-classes.cpp:[[@LINE+1]]:{{[0-9]+}}: error: this directive cannot see 'total', because its method is defined in the class
    total += 1;
    return total;
  }
};
