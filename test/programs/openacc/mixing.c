// RUN: %aclang -O2 -fopenacc %offload %s -o %t && %on-device %t
// Both families share one table, and host threads each keep to their own part of an array.
#include "check.h"

#include <omp.h>
#include <openacc.h>

enum { THREADS = 4, PART = 500, N = THREADS * PART };
static int a[N], table[PART];

int main(void) {
#pragma omp target enter data map(to : a)
  EXPECT(acc_is_present(a, sizeof a));
#pragma acc parallel loop present(a) async
  for (int i = 0; i < N; i++)
    a[i] = i;
#pragma acc enter data copyin(table)
  EXPECT(omp_get_mapped_ptr(table, 0) == acc_deviceptr(table));
#pragma omp target teams distribute parallel for
  for (int i = 0; i < PART; i++)
    table[i] = a[i] + 1;
#pragma omp target exit data map(from : table)
#pragma acc exit data copyout(a)
  EXPECT(a[N - 1] == N - 1 && table[9] == 10);

#pragma omp parallel for num_threads(THREADS)
  for (int thread = 0; thread < THREADS; thread++)
    for (int round = 0; round < 50; round++) {
      int first = thread * PART, queue = round % 2 ? thread : acc_async_sync;
#pragma acc data copy(a[first : PART])
      {
#pragma acc parallel loop async(queue)
        for (int i = 0; i < PART; i++)
          a[first + i] += table[i];
#pragma acc wait(queue)
      }
    }
  for (int i = 0; i < N; i++)
    EXPECT(a[i] == i + 50 * (i % PART + 1));
}
