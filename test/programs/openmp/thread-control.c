// RUN: %aclang -O2 -fopenmp-version=52 %offload %s -o %t && %on-device %t
// The routines, clauses and directives by which threads learn of each other and take turns.
#include "check.h"

#include <omp.h>

static int teamSize(void) {
  int size = 0;
#pragma omp parallel
#pragma omp single
  size = omp_get_num_threads();
  return size;
}

static void settingsReachLaterRegions(void) {
  int got[10];
#pragma omp target map(from : got) thread_limit(6)
  {
    got[0] = omp_get_max_threads() == teamSize();
    omp_set_num_threads(5);
    got[1] = teamSize();
    omp_set_num_threads(9);
    got[2] = teamSize();
    got[3] = omp_get_thread_limit();
    got[4] = omp_in_parallel() + omp_get_level();
#pragma omp parallel num_threads(3)
#pragma omp masked filter(2)
#pragma omp parallel
    {
      got[5] = omp_in_parallel() + 10 * omp_get_level() + 100 * omp_get_active_level();
      got[6] = omp_get_ancestor_thread_num(1);
      got[7] = omp_get_team_size(1);
      got[8] = omp_get_team_size(2);
      got[9] = omp_get_team_size(3);
    }
  }
  int expected[10] = {1, 5, 6, 6, 0, 121, 2, 3, 1, -1};
  for (int i = 0; i < 10; ++i)
    EXPECT(got[i] == expected[i]);
}

static void threadsShareValues(void) {
  int told[4], total = 0, latest = -1, locked = 0;
  omp_lock_t lock;
#pragma omp target map(told, total, latest, locked) map(alloc : lock)
  {
    omp_init_lock(&lock);
#pragma omp parallel num_threads(4)
    {
      int secret = 0;
#pragma omp single copyprivate(secret)
      secret = 77;
      told[omp_get_thread_num()] = secret;
#pragma omp scope reduction(+ : total)
      total += omp_get_thread_num();
#pragma omp for lastprivate(conditional : latest) schedule(static, 3)
      for (int i = 0; i < 100; ++i)
        if (i % 17 == 0)
          latest = i;
      omp_set_lock(&lock);
      ++locked;
      omp_unset_lock(&lock);
    }
  }
  EXPECT(told[0] == 77 && told[3] == 77 && total == 6 && latest == 85 && locked == 4);
}

#pragma omp declare target
int setting = 5;
#pragma omp end declare target

static void threadsTakeTurns(void) {
  int ran[3], digits = 0;
  setting = -1;
#pragma omp target map(ran, digits)
#pragma omp parallel num_threads(3) firstprivate(setting)
  {
#pragma omp for ordered schedule(static, 2)
    for (int i = 0; i < 9; ++i) {
      ++setting;
      if (i == 4)
        continue;
#pragma omp ordered
      digits = digits * 10 + i;
    }
    ran[omp_get_thread_num()] = setting;
  }
  EXPECT(ran[0] == 9 && ran[1] == 8 && ran[2] == 7 && digits == 1235678);
}

static void atomicsCompare(void) {
  double highest = 0;
  short lowest = 1000;
  long owner = -1;
  int winners = 0, beaten = 0;
  volatile int flag = 0;
#pragma omp target teams distribute parallel for map(highest, lowest, owner, flag) reduction(+ : winners, beaten)
  for (int i = 0; i < 1000; ++i) {
    double x = i % 400;
    short s = i - 7;
    long seen = -1, me = i;
    int won;
#pragma omp atomic compare seq_cst
    highest = highest < x ? x : highest;
#pragma omp atomic compare
    if (s < lowest) {
      lowest = s;
    }
#pragma omp atomic compare capture
    {
      won = owner == -1;
      if (won) {
        owner = me;
      } else {
        seen = owner;
      }
    }
#pragma omp flush
    flag = 1;
    winners += won;
    beaten += seen >= 0;
  }
  EXPECT(highest == 399 && lowest == -7 && winners == 1 && beaten == 999 && flag == 1);
}

static void teamsHaveMemory(void) {
  enum { teams = 5, threads = 16 };
  int reversed[teams][threads];
#pragma omp target teams num_teams(teams) thread_limit(threads) map(from : reversed) uses_allocators(omp_pteam_mem_alloc)
  {
    int tile[threads];
#pragma omp allocate(tile) allocator(omp_pteam_mem_alloc)
#pragma omp parallel num_threads(threads)
    {
      int me = omp_get_thread_num();
      tile[me] = 100 * omp_get_team_num() + me;
#pragma omp barrier
      reversed[omp_get_team_num()][me] = tile[threads - 1 - me];
    }
  }
  for (int i = 0; i < teams * threads; ++i)
    EXPECT(reversed[i / threads][i % threads] == i / threads * 100 + threads - 1 - i % threads);
}

static void useThreeThreads(void) { omp_set_num_threads(3); }

static void tasksKnowTheirOwnState(int isLast) {
  int got[9];
#pragma omp target map(from : got)
  {
    omp_set_num_threads(5);
#pragma omp task final(isLast) shared(got)
    {
      useThreeThreads();
      got[0] = omp_get_max_threads();
#pragma omp task shared(got)
      got[1] = omp_in_final() + 10 * omp_in_explicit_task();
    }
#pragma omp taskwait
    got[2] = teamSize();
#pragma omp taskloop final(!isLast) shared(got)
    for (int i = 3; i < 5; ++i) {
      got[i] = omp_get_max_threads() + omp_in_final();
      useThreeThreads();
    }
    got[5] = omp_get_max_threads();
    got[6] = omp_in_final() + omp_in_explicit_task();
    omp_sched_t kind;
    omp_get_schedule(&kind, &got[7]);
    omp_set_max_active_levels(4);
    got[8] = kind == omp_sched_auto && omp_get_max_active_levels() == 1;
  }
  int expected[9] = {3, 11, 5, 5, 5, 5, 0, 0, 1};
  for (int i = 0; i < 9; ++i)
    EXPECT(got[i] == expected[i]);
}

static void locksNest(void) {
  omp_nest_lock_t lock;
  int depths = 0, refusals = 0;
#pragma omp target map(alloc : lock) map(depths, refusals)
  {
    omp_init_nest_lock(&lock);
    omp_set_nest_lock(&lock);
#pragma omp parallel num_threads(4) reduction(+ : refusals)
    if (omp_get_thread_num() > 0)
      refusals += omp_test_nest_lock(&lock) == 0;
    omp_unset_nest_lock(&lock);
#pragma omp parallel for
    for (int i = 0; i < 200; ++i) {
      omp_set_nest_lock(&lock);
      int depth = omp_test_nest_lock(&lock);
      omp_unset_nest_lock(&lock);
      depths += depth;
      omp_unset_nest_lock(&lock);
    }
    omp_destroy_nest_lock(&lock);
  }
  EXPECT(depths == 400 && refusals == 3);
}

int main(void) {
  settingsReachLaterRegions();
  threadsShareValues();
  threadsTakeTurns();
  atomicsCompare();
  teamsHaveMemory();
  tasksKnowTheirOwnState(1);
  locksNest();
}
