// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Threads meet at barriers, take turns in 'critical', and leave 'single' to one of them.
#include "check.h"
#include <omp.h>

enum { Threads = 8 };

int main(void) {
  int ring[Threads], singles = 0, master = -1, turns = 0, told[Threads];
#pragma omp target parallel num_threads(Threads) map(singles, master, turns)
  {
    int me = omp_get_thread_num(), held = me;
    for (int round = 0; round < 3; round++) {
      ring[me] = held;
#pragma omp barrier
      held = ring[(me + 1) % Threads];
#pragma omp barrier
    }
    ring[me] = held;
#pragma omp single
    singles++;
    told[me] = singles;
#pragma omp master
    master = me;
#pragma omp critical
    turns = 2 * turns + 1;
  }
  for (int i = 0; i < Threads; i++)
    EXPECT(ring[i] == (i + 3) % Threads && told[i] == 1);
  EXPECT(singles == 1 && master == 0 && turns == 255);

  int best = -1, where = -1;
#pragma omp target parallel for map(best, where)
  for (int i = 0; i < 500; i++) {
    int score = i * 37 % 501;
#pragma omp critical(best)
    if (score > best)
      best = score, where = i;
  }
  EXPECT(best == 500 && where * 37 % 501 == 500);

  int parts[3] = {0}, sum = 1, last = 0;
#pragma omp target map(sum, last)
#pragma omp parallel sections reduction(+ : sum) lastprivate(last)
  {
    parts[0]++, sum += 10, last = 1;
#pragma omp section
    parts[1]++, sum += 100, last = 2;
#pragma omp section
    parts[2]++, last = 3;
  }
  EXPECT(parts[0] == 1 && parts[1] == 1 && parts[2] == 1 && sum == 111 && last == 3);
}
