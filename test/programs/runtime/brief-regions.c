// RUN: %aclang -O1 %offload --offload-arch=cpu --kernel-formats=source %s -o %t && %on-device %t
// RUN: env ACLANG_PROFILE=%t.json %t | FileCheck %s
// RUN: FileCheck --check-prefix=PROFILE %s < %t.json
// RUN: env OMP_NUM_THREADS=1 ACLANG_LOG=verbose %t 2>&1 | FileCheck --check-prefix=ONE %s
// RUN: env ACLANG_LOG=verbose %python -c "import os, sys; \
// RUN:   os.sched_setaffinity(0, [max(os.sched_getaffinity(0))]); os.execv('%t', ['%t'])" 2>&1 \
// RUN:   | FileCheck --check-prefix=ONE %s
// ONE: launch add_{{.*}}, 1 groups of
// The host does not wait for brief regions, and no program can tell, with any number of threads.
#include "check.h"
#include <omp.h>
#include <sys/wait.h>
#include <unistd.h>

enum { n = 64, rounds = 200 };
struct Step { long by[2]; };

static void add(long *a, struct Step step, int times) {
  for (int round = 0; round < times; ++round)
#pragma omp target teams distribute parallel for firstprivate(step)
    for (int i = 0; i < n; ++i)
      a[i] += step.by[i % 2];
}

static long sum(const long *a) {
  long total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total)
  for (int i = 0; i < n; ++i)
    total += a[i];
  return total;
}

static void addAndCheck(long by) {
  long a[n] = {0};
#pragma omp target data map(a)
  for (int pass = 0; pass < 5; ++pass) {
    add(a, (struct Step){{by, 1}}, rounds);
    a[0] = -by;
#pragma omp target update to(a[0:1])
    add(a, (struct Step){{by, 0}}, rounds);
    EXPECT(sum(a) == (n / 2 - 1) * (pass + 1) * 2 * rounds * by + (rounds - 1) * by +
                         n / 2 * (pass + 1) * rounds);
    add(a, (struct Step){{0, 0}}, rounds);
  }
  EXPECT(a[1] == 5 * rounds && a[2] == 10 * rounds * by);
}

long kept[n];
#pragma omp declare target to(kept)

int main(void) {
  addAndCheck(3);
#pragma omp parallel num_threads(4)
  addAndCheck(omp_get_thread_num());

  // A child can end while regions are queued.
  add(kept, (struct Step){{0, 1}}, rounds);
  int status = 1;
  if (fork() == 0)
    exit(0);
  EXPECT(wait(&status) > 0 && status == 0);

  for (int task = 0; task < 50; ++task) {
#pragma omp target nowait depend(inout : kept)
    kept[0] = kept[0] * 3 % 1000 + 1;
  }
#pragma omp target update from(kept) depend(in : kept)
  EXPECT(kept[0] == 124);

  // Nor does a child wait for the threads that ran those tasks.
  if (fork() == 0) {
    alarm(20);
#pragma omp target nowait if (0) map(status)
    status = 7;
#pragma omp taskwait
    exit(status);
  }
  EXPECT(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 7);

  // CHECK-COUNT-20: device{{[[:space:]]}}host
  for (int round = 0; round < 20; ++round) {
#pragma omp target
    printf("device\n");
    puts("host");
    fflush(stdout);
  }

  // The program ends with regions still queued, and the profile counts them all.
  // PROFILE: "launches": 15400,
  add(kept, (struct Step){{1, 1}}, rounds);
}
