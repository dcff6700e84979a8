// Whichever OpenCL call fails, the program gives the right result or a clear error.
// RUN: %aclang -O2 %offload -fopenacc --offload-arch=cpu,mali --kernel-formats=source %s -o %t
// RUN: %python %stress/failing_calls.py %build %t
// RUN: %lesser LESSER_DEVICE=no-svm,type=gpu,name=Mali %python %stress/failing_calls.py %build %t
#include "check.h"

enum { N = 100 };

int main(void) {
  int a[N], b[N], sum = 0;
  for (int i = 0; i < N; ++i)
    a[i] = i;
#pragma omp target data map(to : a) map(from : b)
  {
    for (int round = 0; round < 3; ++round) {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < N; ++i)
        b[i] = ++a[i];
    }
#pragma omp target update from(a)
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < N; ++i)
      sum += b[i];
  }
#pragma acc parallel loop copy(b) async
  for (int i = 0; i < N; ++i)
    b[i] *= 2;
#pragma acc wait
  for (int i = 0; i < N; ++i)
    EXPECT(a[i] == i + 3 && b[i] == 2 * (i + 3));
  EXPECT(sum == N * (N - 1) / 2 + 3 * N);
  puts("right");
}
