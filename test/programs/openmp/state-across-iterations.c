// RUN: %aclang -O2 %offload -Minfo %s -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
// Values that must survive from one iteration to the next do, and those that must not are private.
#include "check.h"
#include <omp.h>
#include <stdint.h>

#define TEN(s) s s s s s s s s s s

static void tooLargeToInline(int i, int *result) {
  *result = i;
  TEN(TEN(*result += 1;))
}

static long withLargeArray(int i) {
  long scratch[40000];
  for (int k = 0; k < 40000; k++)
    scratch[k] = k + i;
  long sum = scratch[39999 - i];
  TEN(TEN(sum += 1;))
  return sum;
}

int main(void) {
  int next = 3, numbers[256];
#pragma omp target parallel for firstprivate(next) num_threads(2) schedule(static) map(from : numbers)
  for (int i = 0; i < 256; i++)
    numbers[i] = next++;
  EXPECT(numbers[100] == 103 && numbers[128] == 3);

  int bin, temporary, counts[8] = {0};
  // CHECK-DAG: 'bin' is shared{{.*}}made it private
  // CHECK-DAG: 'temporary' is shared{{.*}}made it private
#pragma omp target teams distribute parallel for map(counts)
  for (int i = 0; i < 8000; i++) {
    tooLargeToInline(i, &temporary);
    bin = temporary % 8;
#pragma omp critical
    counts[bin]++;
  }
  for (int i = 0; i < 8; i++)
    EXPECT(counts[i] == 1000);

  size_t unlimited = SIZE_MAX;
  int trips = 0;
#pragma omp target map(trips)
  for (size_t k = 1; k <= unlimited; k++) {
    if (k == 6)
      break;
    trips++;
  }
  EXPECT(trips == 5);

  long sums[128];
#pragma omp target parallel num_threads(128) map(from : sums)
  {
    sums[omp_get_thread_num()] = withLargeArray(omp_get_thread_num());
#pragma omp barrier
    sums[omp_get_thread_num()] += 1;
  }
  EXPECT(sums[0] == 40100 && sums[127] == 40100);
}
