// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// No atomic update is lost, whatever its type and operator.
#include "check.h"

enum { N = 4000 };

static void pointersAndComplexNumbers(void) {
  int slots[N] = {0}, *next, *byBytes, used;
  double _Complex sum = 1, seen;
#pragma omp target map(slots, sum) map(from : used, seen) private(next, byBytes)
  {
    next = byBytes = slots;
#pragma omp parallel for
    for (int i = 0; i < N; i++) {
      int *mine;
#pragma omp atomic capture
      mine = next++;
      *mine += 1;
      __atomic_fetch_add(&byBytes, sizeof(int), __ATOMIC_RELAXED);
#pragma omp atomic
      sum += __builtin_complex(1.0, 2.0);
    }
#pragma omp atomic capture
    seen = sum *= 2;
    used = (next - slots) + (byBytes - slots);
  }
  EXPECT(used == 2 * N && sum == __builtin_complex(2.0 + 2 * N, 4.0 * N) && seen == sum);
  for (int i = 0; i < N; i++)
    EXPECT(slots[i] == 1);
}

static void builtins(void) {
  struct {
    int count, highest, winners;
    long total, swapped;
    unsigned char narrow, flag;
    unsigned bits;
    double real;
  } s = {0};
  long sum = 0;
#pragma omp target teams distribute parallel for map(s) reduction(+ : sum)
  for (int i = 0; i < N; i++) {
    sum += __atomic_add_fetch(&s.count, 1, __ATOMIC_SEQ_CST);
    sum += __sync_lock_test_and_set(&s.swapped, i);
    __atomic_fetch_max(&s.highest, i, __ATOMIC_RELAXED);
    __sync_fetch_and_sub(&s.narrow, 1);
    __sync_or_and_fetch(&s.bits, 1u << i % 32);
    if (!__atomic_test_and_set(&s.flag, __ATOMIC_ACQUIRE))
      __sync_fetch_and_add(&s.winners, 1);
    long total;
    do
      total = __atomic_load_n(&s.total, __ATOMIC_RELAXED);
    while (!__sync_bool_compare_and_swap(&s.total, total, total + 3));
    double old = -1, next;
    do
      next = old + 0.5;
    while (!__atomic_compare_exchange(&s.real, &old, &next, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED));
    __sync_synchronize();
  }
  EXPECT(s.count == N && sum + s.swapped == (long)N * N && s.highest == N - 1 && s.winners == 1);
  EXPECT(s.narrow == (unsigned char)-N && s.bits == ~0u && s.total == 3 * N && s.real == N / 2);
}

int main(void) {
  struct {
    int count, flipped, next, written;
    unsigned bits;
    long wide;
    float single;
    double real, product;
    short shorts[2];
    unsigned char bytes[4];
  } s = {.product = 1, .flipped = 3};
  int tickets[N] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    s.count--;
#pragma omp atomic
    s.flipped = 10 - s.flipped;
#pragma omp atomic
    s.bits |= 1u << i % 32;
#pragma omp atomic
    s.wide += 1L << 32;
#pragma omp atomic
    s.single += 0.5;
#pragma omp atomic update
    s.real = s.real - i;
#pragma omp atomic
    s.product *= i % 1000 ? 1 : 2;
#pragma omp atomic
    s.shorts[i % 2] += 2;
#pragma omp atomic
    s.bytes[i % 4]++;
#pragma omp atomic write
    s.written = 9;
    int mine, read;
#pragma omp atomic read
    read = s.written;
#pragma omp atomic capture
    mine = s.next++;
    tickets[mine] += read;
  }
  EXPECT(s.count == -N && s.flipped == 3 && s.bits == ~0u && s.wide == (long)N << 32);
  EXPECT(s.single == N / 2 && s.real == -N * (N - 1) / 2 && s.product == 16);
  EXPECT(s.shorts[0] == N && s.shorts[1] == N && s.bytes[3] == N / 4 % 256);
  for (int i = 0; i < N; i++)
    EXPECT(tickets[i] == 9);

  int counts[4];
#pragma omp target teams distribute map(from : counts)
  for (int team = 0; team < 4; team++) {
    int count = team;
#pragma omp parallel for
    for (int i = 0; i < 100; i++) {
#pragma omp atomic
      count++;
    }
    counts[team] = count;
  }
  EXPECT(counts[0] == 100 && counts[3] == 103);
  pointersAndComplexNumbers();
  builtins();
}
