// RUN: %aclang %offload -Wall -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
// The file is parsed twice, and Clang's warnings appear once.
void clear(int *value) {
#pragma omp target map(from : value[0 : 1])
  {
    // CHECK: warnings-once.c:[[@LINE+1]]:9: warning: unused variable 'spare'
    int spare;
    *value = 0;
  }
}
