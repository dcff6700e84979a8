// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Each canonical loop form visits the same values on the device as it does in C.
#include "check.h"
#include <limits.h>
#include <string.h>

enum { N = 256, Forms = 20 };
static int seen[Forms][N], expected[Forms][N];

#define FORMS(SHARE, out)                                                                          \
  SHARE for (int i = n - 1; i >= 0; i--) out[0][i]++;                                              \
  SHARE for (int i = 3; i <= n; i += step) out[1][i]++;                                            \
  SHARE for (int i = n; i > 4; i = i - 3) out[2][i]++;                                             \
  SHARE for (int i = -n; n > i; i = step + i) out[3][i + n]++;                                     \
  SHARE for (int i = n; i != 10; --i) out[4][i]++;                                                 \
  SHARE for (unsigned i = n; i > 0; i--) out[5][i]++;                                              \
  SHARE for (size_t i = 2; i != n; ++i) out[6][i]++;                                               \
  SHARE for (signed char i = -120; i < n; i += 9) out[7][i + 120]++;                               \
  SHARE for (unsigned char i = 250; i >= step; i -= 7) out[8][i]++;                                \
  SHARE for (int *p = out[9]; p < out[9] + n; p += 3)++ *p;                                        \
  SHARE for (int *p = out[10] + n; p != out[10]; p--)++ *p;                                        \
  SHARE for (int i = n; i < step; i++) out[11][0]++;                                               \
  SHARE for (unsigned i = n; i < step; i++) out[12][0]++;                                          \
  SHARE for (int i = n; i > 0; i += -step) out[13][i]++;                                           \
  SHARE for (int i = INT_MAX - n; i < INT_MAX; i++) out[14][INT_MAX - i]++;                        \
  SHARE for (unsigned i = UINT_MAX - n; i < UINT_MAX; i++) out[15][UINT_MAX - i]++;                \
  SHARE for (long i = 0; i < (long)n << 33; i += 1L << 33) out[16][i >> 33]++;                     \
  SHARE for (size_t i = ULONG_MAX; i > ULONG_MAX - n; i--) out[17][ULONG_MAX - i]++;               \
  SHARE for (short i = step; i <= step; i++) out[18][i]++;                                         \
  SHARE for (int i = -2000000000; i < 1900000000; i += n * 1000000) out[19][i / 100000000 + 20]++

int main(int argc, char **argv) {
  int n = 99 + argc, step = 6 + argc;
  FORMS(, expected);
#pragma omp target
  {
    FORMS(_Pragma("omp parallel for"), seen);
  }
  for (int form = 0; form < Forms; form++) {
    fprintf(stderr, "form %d\n", form);
    EXPECT(memcmp(seen[form], expected[form], sizeof seen[form]) == 0);
  }
}
