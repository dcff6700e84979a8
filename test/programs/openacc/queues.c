// RUN: %aclang -O2 %openacc %s -o %t && %on-device %t | FileCheck %s
// RUN: not %t fail 2>&1 | FileCheck %s --check-prefix=FAIL
#include "check.h"

#include <assert.h>
#include <openacc.h>

enum { N = 1 << 17, QUEUES = 20 };
static int a[N], b[N];

static void step(int *values, int first, int count, int amount, int queue) {
#pragma acc parallel loop copy(values[first : count]) async(queue)
  for (int i = first; i < first + count; i++) {
    // FAIL: queues.c:[[@LINE+1]]: error: {{.*}}amount > 0
    assert(amount > 0);
    values[i] = 2 * values[i] + amount;
  }
}

/// Keeps a queue busy for about a tenth of a second.
static void stall(int queue) {
  static unsigned state;
#pragma acc serial copy(state) async(queue)
  for (int i = 0; i < 100000000; i++)
    state = (state >> 3 ^ state) * 1664525 + i;
}

int main(int argc, char **argv) {
  if (argc > 1) {
    step(a, 0, N, 0, 1);
#pragma acc wait
    return 0;
  }

  // The host goes on. Each copy in must follow the copy out before it.
  stall(1);
  step(a, 0, N, 1, 1);
  step(a, 0, 4, 2, 1);
#pragma acc wait(1) async(2)
  step(a, 0, N, 3, 2);
  EXPECT(!acc_async_test(2) && acc_async_test(3) && a[0] == 0 && !acc_is_present(a, 1));
  int awaited[] = {acc_async_sync, 2};
  EXPECT(acc_wait_any(2, awaited) == 1 && acc_async_test_all());
  EXPECT(a[0] == 11 && a[N - 1] == 5);

  // A small variable may be reused at once, and a synchronous directive waits for every queue.
  int count = 0;
#pragma acc set default_async(5)
#pragma acc data create(count) copy(b)
  {
    stall(acc_async_noval);
    count = 3;
#pragma acc update device(count) async
    count = 0;
#pragma acc kernels async
    for (int i = 0; i < count; i++)
      b[i] = count;
    EXPECT(!acc_async_test(5));
  }
  EXPECT(b[2] == 3 && b[3] == 0);

  // One that frees data waits too, but not one that only finds data present.
#pragma acc data create(count)
  {
#pragma acc data present(count)
    stall(1);
    EXPECT(!acc_async_test(1));
  }
  EXPECT(acc_async_test(1));

  // There are more queues than lanes, and more work than a lane holds.
  for (int round = 0; round < 3; round++)
    for (int queue = 0; queue < QUEUES; queue++)
      step(b, 100 * (queue + 1), 100, queue + 1, queue);
  acc_wait_all_async(QUEUES);
  acc_copyin_async(b, sizeof b, QUEUES);
  for (int i = 0; i < 3000; i++)
    acc_update_self_async(&b[i], sizeof(int), QUEUES);
  acc_wait(QUEUES);
  for (int queue = 0; queue < QUEUES; queue++)
    EXPECT(b[100 * (queue + 1) + 99] == 7 * (queue + 1));

  // CHECK: finished at exit
  stall(1);
#pragma acc serial async(1)
  printf("finished at exit\n");
}
