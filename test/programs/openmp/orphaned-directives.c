// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// A directive in a called function binds to the construct that the call stands in.
#include "check.h"

enum { N = 9, M = 70 };

static void addIndex(int *a, int n) {
#pragma omp for
  for (int i = 0; i < n; i++)
    a[i] += i;
}

static int total(const int *a, int n) {
  if (n == 0)
    return -1;
  int sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += a[i];
  return sum;
}

int main(void) {
  int a[M] = {0}, sums[N];
#pragma omp target
  {
    addIndex(a, M);
#pragma omp parallel
    addIndex(a, M);
    sums[0] = total(a, M);
  }
  EXPECT(a[M - 1] == 2 * (M - 1) && sums[0] == M * (M - 1));

#pragma omp target teams distribute
  for (int i = 0; i < N; i++)
    sums[i] = total(a, i);
  for (int i = 0; i < N; i++)
    EXPECT(sums[i] == (i == 0 ? -1 : i * (i - 1)));
}
