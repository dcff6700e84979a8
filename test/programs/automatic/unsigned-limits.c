// RUN: %aclang -O2 -w %auto %s -o %t && %own-memory %on-device %t
// RUN: %aclang -O2 -w -fopenacc -I %checkout/test/support %s -o %t && %on-device %t
// A limit near SIZE_MAX is large, and not negative.
#include "check.h"

#include <stdint.h>

enum { N = 300 };

#ifdef _OPENACC
#define PARALLEL _Pragma("acc parallel loop")
#else
#define PARALLEL _Pragma("omp parallel for")
#endif
#define CLEAR_IF(name, test)                                                                       \
  __attribute__((noinline)) void name(int *a, size_t n, size_t limit, int narrow) {                \
    PARALLEL for (size_t i = 0; i < n; i++) if (test) a[i] = 0;                                    \
  }

CLEAR_IF(below, i < limit)
CLEAR_IF(above, i > limit)
CLEAR_IF(abovePrevious, i > limit - 1)
CLEAR_IF(belowNarrow, i < narrow)
CLEAR_IF(aboveNarrow, i > narrow)
CLEAR_IF(shifted, i + limit < n)
CLEAR_IF(shiftedOut, i + limit >= n)
CLEAR_IF(belowShifted, n - 1 < i + limit)
CLEAR_IF(shiftedBelowLimit, i + limit < limit - 2)
CLEAR_IF(shiftedToLimit, i + limit == limit + 2)

int cleared(void (*clear)(int *, size_t, size_t, int), size_t limit) {
  static int turn;
  int *a = malloc(N * sizeof *a), count = 0;
  ++turn;
  for (int i = 0; i < N; i++)
    a[i] = turn;
  clear(a, N, limit, (int)limit);
  for (int i = 0; i < N; i++) {
    EXPECT(a[i] == 0 || a[i] == turn);
    count += a[i] == 0;
  }
  free(a);
  return count;
}

int main(void) {
  EXPECT(cleared(below, 7) == 7 && cleared(below, SIZE_MAX) == N);
  EXPECT(cleared(above, 7) == N - 8 && cleared(above, SIZE_MAX) == 0);
  EXPECT(cleared(abovePrevious, 7) == N - 7 && cleared(abovePrevious, 0) == 0);
  EXPECT(cleared(belowNarrow, 7) == 7 && cleared(belowNarrow, SIZE_MAX) == N);
  EXPECT(cleared(aboveNarrow, 7) == N - 8 && cleared(aboveNarrow, SIZE_MAX) == 0);
  EXPECT(cleared(shifted, 7) == N - 7 && cleared(shifted, SIZE_MAX) == N - 1);
  EXPECT(cleared(shiftedOut, 7) == 7 && cleared(shiftedOut, SIZE_MAX - 2) == 3);
  EXPECT(cleared(belowShifted, 7) == 7 && cleared(belowShifted, SIZE_MAX - 2) == 3);
  EXPECT(cleared(shiftedBelowLimit, 7) == 0 && cleared(shiftedBelowLimit, 1) == N);
  EXPECT(cleared(shiftedBelowLimit, SIZE_MAX - 2) == N - 3);
  EXPECT(cleared(shiftedToLimit, 7) == 1 && cleared(shiftedToLimit, SIZE_MAX - 9) == 1);
}
