// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Every combined loop construct runs each iteration exactly once.
#include "check.h"

enum { N = 1003 };
#define EACH(directive)                                                                            \
  _Pragma(directive) for (int i = 0; i < N; i++) a[i] += i;                                        \
  rounds++;                                                                                        \
  for (int i = 0; i < N; i++)                                                                      \
  EXPECT(a[i] == rounds * i)

int main(void) {
  int a[N] = {0}, rounds = 0;
  EACH("omp target");
  EACH("omp target simd simdlen(4)");
  EACH("omp target parallel for");
  EACH("omp target parallel for simd schedule(dynamic, 7)");
  EACH("omp target parallel loop");
  EACH("omp target teams distribute");
  EACH("omp target teams distribute simd safelen(8)");
  EACH("omp target teams distribute parallel for schedule(guided)");
  EACH("omp target teams distribute parallel for simd num_teams(3) thread_limit(5)");
  EACH("omp target teams distribute parallel for dist_schedule(static, 33) schedule(static, 4)");
  EACH("omp target teams loop");
}
