// RUN: %aclang %offload %s -o %t && %on-device %t
// Threads race to open the device, build one kernel, set its arguments and map one shared table.
#include "check.h"

#include <omp.h>
#include <pthread.h>

enum { Threads = 6, Rounds = 100, Count = 257 };

static int table[Count];

static void *work(void *argument) {
  int factor = *(int *)argument, sums[Count] = {0};
  for (int round = 0; round < Rounds; round++) {
#pragma omp target teams distribute parallel for map(to : table) map(tofrom : sums)
    for (int i = 0; i < Count; i++)
      sums[i] += factor * table[i];
  }
  for (int i = 0; i < Count; i++)
    EXPECT(sums[i] == Rounds * factor * i);
  return NULL;
}

int main(void) {
  for (int i = 0; i < Count; i++)
    table[i] = i;

  pthread_t threads[Threads];
  int factors[Threads];
  for (int i = 0; i < Threads; i++) {
    factors[i] = i + 1;
    EXPECT(pthread_create(&threads[i], NULL, work, &factors[i]) == 0);
  }
  for (int i = 0; i < Threads; i++)
    pthread_join(threads[i], NULL);

#pragma omp parallel for num_threads(Threads)
  for (int i = 0; i < Threads; i++)
    work(&factors[i]);

  EXPECT(!omp_target_is_present(table, omp_get_default_device()));
}
