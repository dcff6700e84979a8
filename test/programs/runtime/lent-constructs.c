// A CPU device uses the large arrays of 'target data' where they are, unless the program could tell.
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
#include "check.h"

#include <stdint.h>

enum { N = 1 << 16 };
static int in[N], out[N];
static uintptr_t seen;

static void reset(void) {
  for (int i = 0; i < N; i++)
    in[i] = i, out[i] = -1;
}

static void add(int *to, const int *from) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++)
    to[i] += from[i];
}

// Only an address can show it.
static void locate(int *array) {
#pragma omp target map(from : seen)
  seen = (uintptr_t)array + array[0] * 0;
}

static int peek(const int *array) { return array[5]; }

static void onlyRegions(int steps) {
  reset();
#pragma omp target data map(to : in) map(tofrom : out)
  {
    for (int step = 0; step < steps; step++)
      add(out, in);
    locate(out);
  }
  EXPECT(out[5] == 5 * steps - 1 && out[N - 1] == (N - 1) * steps - 1);
}

static void writesWhatIsOnlySent(void) {
  reset();
#pragma omp target data map(to : in) map(tofrom : out)
  {
    add(out, in);
    add(in, out);
    add(out, in);
  }
  EXPECT(in[5] == 5 && out[5] == 13);
}

static void writesOutsideWhatComesBack(void) {
  reset();
#pragma omp target data map(to : out) map(to : in)
#pragma omp target data map(tofrom : out[0 : N / 2])
  add(out, in);
  EXPECT(out[5] == -1 && out[N - 1] == -1);
}

static void hostLooks(void) {
  reset();
  int direct = 0, called = 0;
#pragma omp target data map(to : in) map(tofrom : out)
  {
    add(out, in);
    direct = out[5];
  }
#pragma omp target data map(to : in) map(tofrom : out)
  {
    add(out, in);
    called = peek(out);
  }
  EXPECT(direct == -1 && called == 4 && out[5] == 9);
}

static void hostLoadsPointer(void) {
  static const char *table[N] = {"kept"};
  char *bytes = (char *)table;
  const char *during = NULL;
#pragma omp target data map(tofrom : bytes[0 : sizeof table])
  {
#pragma omp target map(from : seen)
    for (int i = 0; i < 8; i++)
      seen = bytes[i] = 0;
    during = table[0];
  }
  EXPECT(during != NULL && table[0] == NULL);
}

static void copiesAgain(void) {
  reset();
#pragma omp target data map(to : in) map(tofrom : out)
  {
    add(out, in);
#pragma omp target update to(out)
  }
  EXPECT(out[5] == -1);
#pragma omp target data map(to : in) map(tofrom : out)
  {
    add(out, in);
#pragma omp target map(always, to : out)
    out[6] = 0;
  }
  EXPECT(out[5] == -1 && out[6] == 0);
}

static void readsHostCopy(int offloads) {
  reset();
  int first = 0, second = 0;
#pragma omp target data map(to : in) map(tofrom : out)
  {
    add(out, in);
#pragma omp target firstprivate(out) map(from : first)
    first = out[5];
  }
#pragma omp target data map(to : in) map(tofrom : out)
  {
    add(out, in);
#pragma omp target if (offloads) map(from : second)
    second = out[5];
  }
  EXPECT(first == -1 && second == 4 && out[5] == 9);
}

static void outlastsConstruct(void) {
  reset();
#pragma omp target data map(to : in) map(tofrom : out)
  {
    add(out, in);
#pragma omp target enter data map(alloc : out)
  }
  EXPECT(out[5] == -1);
#pragma omp target exit data map(from : out)
  EXPECT(out[5] == 4);
}

static void threadsShareInput(void) {
  reset();
  static int sums[2][N];
#pragma omp parallel for num_threads(2)
  for (int thread = 0; thread < 2; thread++) {
    int *sum = sums[thread];
    for (int round = 0; round < 50; round++) {
#pragma omp target data map(to : in) map(tofrom : sum[0 : N])
      add(sum, in);
    }
  }
  EXPECT(sums[0][5] == 250 && sums[1][N - 1] == 50 * (N - 1));
}

int main(void) {
  onlyRegions(3);
  EXPECT(seen == (uintptr_t)out);
  // A copy repays its cost over many regions.
  onlyRegions(100);
  EXPECT(seen != (uintptr_t)out);
  writesWhatIsOnlySent();
  writesOutsideWhatComesBack();
  hostLooks();
  hostLoadsPointer();
  copiesAgain();
  readsHostCopy(0);
  outlastsConstruct();
  threadsShareInput();
}

// Under sanitizers the arrays are copied, not lent.
// UNSUPPORTED: sanitized
