// What only looks like a mistake is not reported.
// RUN: %aclang -O2 %offload -fopenacc -foffload-check %s -o %t && %on-device %t
// RUN: env ACLANG_CHECK=unsent,stale,unfetched,compare %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %t
#include "check.h"
#include <omp.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 5000 };

static void scratchIsReused(void) {
  for (int round = 0; round < 3; ++round) {
    int *scratch = calloc(N, sizeof *scratch), total = 0;
    EXPECT(scratch[17] == 0);
#pragma omp target teams distribute parallel for map(to : scratch[0:N]) reduction(+ : total)
    for (int i = 0; i < N; ++i)
      total += scratch[i] = 2;
    EXPECT(total == 2 * N);
    scratch[3] = 0;
    memset(scratch + 100, 0, 400);
    EXPECT(scratch[3] + scratch[150] == 0);
    free(scratch);
  }
}

static void edgesAreTraded(void) {
  static double a[N];
#pragma acc data copy(a)
  for (int step = 0; step < 3; ++step) {
#pragma acc parallel loop async
    for (int i = 0; i < N; ++i)
      if (i > 0 && i < N - 1)
        a[i] += a[0] + 1;
#pragma acc update self(a[1:1]) wait
    a[N - 1] = a[1];
#pragma acc update device(a[N - 1:1])
  }
  EXPECT(a[N - 1] == 3 && a[77] == 3);
}

static void bitsAndPadding(void) {
  struct Cell {
    unsigned low : 3, high : 5;
    double weight;
  } cells[4], copies[4];
#pragma omp target map(from : cells, copies)
  for (int i = 0; i < 4; ++i) {
    cells[i].low = i, cells[i].high = 9, cells[i].weight = 2;
    i % 2 ? (void)(copies[i] = cells[i]) : (void)memcpy(&copies[i], &cells[i], sizeof *cells);
  }
  EXPECT(copies[2].low == 2 && copies[3].high == 9 && cells[0].weight == 2);
}

static void filledThroughItsAddress(void) {
  int a[8], ones[8] = {1, 1, 1, 1, 1, 1, 1, 1}, sum = 0, device = omp_get_default_device();
#pragma omp target data map(alloc : a)
  {
    omp_target_memcpy(omp_get_mapped_ptr(a, device), ones, sizeof ones, 0, 0, device,
                      omp_get_initial_device());
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < 10; ++i)
      sum += i < 8 && a[i] > 0;
  }
  EXPECT(sum == 8);
}

static void sectionBehindAMember(void) {
  struct { int *data; } holder = {calloc(N, sizeof(int))};
#pragma omp target teams distribute parallel for map(holder, holder.data[4000:10])
  for (int i = 4000; i < 4010; ++i)
    holder.data[i] = i;
  EXPECT(holder.data[4009] == 4009);
  free(holder.data);
}

static void linkedOnTheDevice(void) {
  struct Node { struct Node *next; int value; } last = {NULL, 5}, first = {&last, 1};
  int seen = 0;
#pragma omp target data map(to : first, last)
  {
#pragma omp target
    first.next = &last;
    EXPECT(first.next->value == 5);
#pragma omp target map(from : seen)
    seen = first.next->value;
  }
  EXPECT(seen == 5);
}

static int sumThroughScratch(int n) {
  int scratch[n], sum = 0;
#pragma acc parallel loop create(scratch[0:n]) reduction(+ : sum)
  for (int i = 0; i < n; ++i)
    sum += scratch[i] = 1;
  return sum;
}

static void stackIsReused(void) {
  char text[4000];
  snprintf(text, sizeof text, "%3990d", 7);
  for (int i = 0; i < 3989; ++i)
    EXPECT(text[i] == ' ');
}

static void readOnlyInput(void) {
  int *zeros = mmap(NULL, 4096, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0), seen = 1;
#pragma omp target map(to : zeros[0:1024]) map(seen)
  seen += zeros[5];
  EXPECT(seen == 1);
  munmap(zeros, 4096);
}

struct Pair { int given, result; };
static int givenOf(struct Pair pair) { return pair.given; }

static void passedByValue(void) {
  struct Pair pair = {4, 0};
#pragma omp target map(to : pair)
  pair.result = 9;
  EXPECT(givenOf(pair) == 4);
}

static void hostWorksBeside(void) {
  enum { HALF = 200000 };
  static int a[2 * HALF];
#pragma omp target data map(to : a)
  {
#pragma omp target teams distribute parallel for nowait
    for (int i = 0; i < HALF; ++i)
      a[i] = 1;
    for (int round = 0; round < 20; ++round)
      for (int i = HALF; i < 2 * HALF; ++i)
        ++*(volatile int *)&a[i];
#pragma omp taskwait
  }
  for (int i = HALF; i < 2 * HALF; ++i)
    EXPECT(a[i] == 20);
}

static void freedThroughAPointer(void (*release)(void *)) {
  double *scratch = calloc(N, sizeof *scratch);
#pragma omp target map(alloc : scratch[0:N])
  for (int i = 0; i < N; ++i)
    scratch[i] = i + 1;
  release(scratch);
  double *fresh = calloc(N, sizeof *fresh);
  EXPECT(fresh[500] == 0);
  free(fresh);
}

static void bitsAreSetOnTheHost(void) {
  struct {
    double value;
    int kind : 4;
  } result;
#pragma omp target map(from : result)
  result.value = 1;
  result.kind = 3;
  EXPECT(result.value + result.kind == 4);
}

#define TRY(n) else if (a[0] == (n)) a[1] = (n);
#define TRY4(n) TRY(n) TRY(n + 1) TRY(n + 2) TRY(n + 3)
#define TRY16(n) TRY4(n) TRY4(n + 4) TRY4(n + 8) TRY4(n + 12)
#define TRY64(n) TRY16(n) TRY16(n + 16) TRY16(n + 32) TRY16(n + 48)

static int longChain(int wanted) {
  int a[2] = {wanted};
#pragma omp target
  {
    if (a[0] == 0)
      a[0] = a[1] = 1;
    TRY64(1) TRY64(65) TRY64(129) TRY64(193) TRY16(257) else a[1] = -1;
  }
  return a[0] + a[1];
}

int main(void) {
  freedThroughAPointer(free);
  bitsAreSetOnTheHost();
  EXPECT(longChain(0) == 2 && longChain(270) == 540 && longChain(1000) == 999);
  EXPECT(sumThroughScratch(900) == 900);
  stackIsReused();
  readOnlyInput();
  passedByValue();
  linkedOnTheDevice();
  scratchIsReused();
  edgesAreTraded();
  bitsAndPadding();
  filledThroughItsAddress();
  sectionBehindAMember();
  hostWorksBeside();
}

// The checks read whole pages, also where the host is at work.
// UNSUPPORTED: tsan
