// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// A reduction works at each level of a nest, and its result is ready for the code that follows.
#include "check.h"

enum { N = 23, M = 150 };

int main(int argc, char **argv) {
  long rows[N], total = 5;
#pragma omp target teams distribute reduction(+ : total) map(from : rows)
  for (int i = 0; i < N; i++) {
    long sum = i;
#pragma omp parallel for reduction(+ : sum)
    for (int j = 0; j < M; j++)
      sum += j;
    rows[i] = sum;
    total += sum;
  }
  for (int i = 0; i < N; i++)
    EXPECT(rows[i] == i + M * (M - 1) / 2);
  EXPECT(total == 5 + N * (N - 1) / 2 + N * (M * (M - 1) / 2));

  total = 1;
#pragma omp target teams reduction(+ : total)
#pragma omp distribute
  for (int i = 0; i < N; i++)
#pragma omp parallel for reduction(+ : total)
    for (int j = 0; j < M; j++)
      total++;
  EXPECT(total == 1 + N * M);

  total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < N; i++)
#pragma omp simd reduction(+ : total)
    for (int j = 0; j < i; j++)
      total += 2;
  EXPECT(total == N * (N - 1));

#pragma omp target map(from : rows)
  {
    int count = 0;
#pragma omp parallel
    {
#pragma omp for reduction(+ : count)
      for (int j = 0; j < M; j++)
        count++;
#pragma omp for
      for (int i = 0; i < N; i++)
        rows[i] = count + i;
    }
  }
  for (int i = 0; i < N; i++)
    EXPECT(rows[i] == M + i);

  total = 0;
#pragma omp target parallel num_threads(5) reduction(+ : total)
  total += 3;
  EXPECT(total == 15);

  double untouched = -4;
#pragma omp target teams distribute parallel for reduction(max : untouched)
  for (int i = 1; i < argc; i++)
    untouched = i;
  EXPECT(untouched == -4);
}
