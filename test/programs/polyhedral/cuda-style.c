// RUN: %aclang -O2 %offload --offload-arch=cpu -Rpass=offload %s -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
// On a CPU, the threads of a team become loops between its barriers.
#include "check.h"

#include <omp.h>
#include <string.h>

enum { N = 1003, Teams = 3, Threads = 37 };
static int in[N], out[N], owner[N], sums[Teams];

static void gridStride(int n, int threads) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'thread'
#pragma omp target teams num_teams(Teams) thread_limit(threads)
#pragma omp parallel
  {
    int all = omp_get_num_teams() * omp_get_num_threads();
    int self = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num();
    int i;
    // Each round needs the same thread's last one.
    for (i = self; i < n; i += all) {
      out[i] = in[i] + (i >= all ? out[i - all] : 0);
      if (in[i] == 3)
        continue;
    }
    owner[self] = i;
  }
  int all = Teams * threads;
  for (int i = 0; i < n; i++)
    EXPECT(out[i] == in[i] + (i >= all ? out[i - all] : 0));
  for (int self = 0; self < all; self++)
    EXPECT(owner[self] == (self < n ? self + (n - self + all - 1) / all * all : self));
}

static void treeSum(void) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'thread'
#pragma omp target teams num_teams(Teams)
  {
    int parts[64], tickets = 0, finished = 0;
#pragma omp parallel num_threads(Threads)
    {
      int t = omp_get_thread_num(), kept[2] = {0}, ticket;
#pragma omp atomic capture
      ticket = ++tickets;
      for (int i = omp_get_team_num() * Threads + t; i < N; i += Teams * Threads)
        kept[i % 2] += in[i];
#pragma omp barrier
      parts[t] = kept[0] + kept[1] + ticket;
      for (int left = Threads;; left = (left + 1) / 2) {
#pragma omp barrier
        if (left == 1)
          break;
        if (t < left / 2)
          parts[t] += parts[t + (left + 1) / 2];
      }
#pragma omp critical
      finished++;
    }
    sums[omp_get_team_num()] = parts[0] + finished;
  }
  for (int i = 0; i < N; i++)
    sums[i / Threads % Teams] -= in[i];
  for (int team = 0; team < Teams; team++)
    EXPECT(sums[team] == Threads * (Threads + 1) / 2 + Threads);
}

// The threads take different branches, and none of them reaches the barrier there.
static void barrierNotReached(int never) {
#pragma omp target teams num_teams(1) thread_limit(Threads)
#pragma omp parallel
  {
    int t = omp_get_thread_num();
    out[t] = -1;
    if (t % 2 == 1) {
      if (never) {
#pragma omp barrier
      }
      out[t] = t;
    }
  }
  for (int t = 0; t < Threads; t++)
    EXPECT(out[t] == (t % 2 == 1 ? t : -1));
}

// Nothing can tell how many threads a team has, so their loops keep their order and get lanes.
static void blocks(void) {
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'i'
#pragma omp target teams num_teams(Teams) thread_limit(Threads)
  {
    int first = omp_get_team_num() * 300, block[300], sum = 0;
#pragma omp parallel for
    for (int i = 0; i < 300; i++)
      block[i] = in[first + i];
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < 300; i++)
      sum += block[i];
    sums[omp_get_team_num()] = sum;
#pragma omp distribute parallel for
    for (int i = 0; i < N; i++)
      out[i] += 1;
  }
  for (int i = 0; i < 300 * Teams; i++)
    sums[i / 300] -= in[i];
  for (int i = 0; i < N; i++)
    EXPECT(sums[i % Teams] == 0 && out[i] == 1);
}

// With no teams, each stretch between barriers is a launch of its own.
static void oneTeam(void) {
  int steps = 0, threads = 0, total = 0;
#pragma omp target parallel map(tofrom : steps, threads, total) reduction(+ : total)
  {
    int self = omp_get_thread_num();
    while (steps < 3) {
#pragma omp for
      for (int i = 0; i < N; i++)
        out[i] = in[i] + steps;
#pragma omp for
      for (int i = 0; i < N; i++)
        owner[i] = out[N - 1 - i];
#pragma omp single
      steps++, threads = omp_get_num_threads();
      total += self + 1;
    }
  }
  EXPECT(total == 3 * threads * (threads + 1) / 2);
  for (int i = 0; i < N; i++)
    EXPECT(owner[i] == in[N - 1 - i] + 2);
}

// Threads that draw tickets own different data, and an unsigned counter may step downwards.
static void ticketsAndDownwardStrides(size_t count) {
  struct Pair {
    int first, second;
  };
  int owned[128] = {0}, next = 0, total = 0;
#pragma omp target parallel map(owned, next) map(to : in)
  {
    int ticket;
#pragma omp atomic capture
    ticket = next++;
#pragma omp for
    for (int i = 0; i < N / 2; i++) {
      struct Pair pair = *(struct Pair *)&in[count > 0 ? 2 * i : in[count << 30]];
      owned[ticket % 128] += pair.second * pair.second / 7 + 1;
    }
  }
  for (int i = 0; i < N / 2; i++)
    total -= in[2 * i + 1] * in[2 * i + 1] / 7 + 1;
  for (int i = 0; i < 128; i++)
    total += owned[i];
  EXPECT(total == 0);

#pragma omp target teams num_teams(1) map(from : out)
#pragma omp parallel num_threads(32)
  {
    size_t step = -(size_t)omp_get_num_threads();
    for (size_t i = count - 1 - omp_get_thread_num(); i < count; i += step)
      out[i] = 7;
  }
  for (int i = 0; i < N; i++)
    EXPECT(out[i] == 7);
}

static void locksBetweenBarriers(void) {
  int total = 0;
#pragma omp target teams num_teams(1) map(total)
  {
    omp_lock_t lock;
    omp_init_lock(&lock);
#pragma omp parallel num_threads(4)
    for (int round = 0, held = 0; round < 3; round++) {
      omp_set_lock(&lock);
      total += ++held;
      omp_unset_lock(&lock);
#pragma omp barrier
    }
  }
  EXPECT(total == 24);
}

int main(int argc, char **argv) {
  for (int i = 0; i < N; i++)
    in[i] = i * i % 7;
  gridStride(N, Threads);
  gridStride(50, 64);
  treeSum();
  barrierNotReached(argc > 1);
  memset(out, 0, sizeof out);
  blocks();
  oneTeam();
  locksBetweenBarriers();
  ticketsAndDownwardStrides(N);
}
