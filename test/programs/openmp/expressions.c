// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Promotions, conversions and pointer arithmetic follow C where OpenCL C has other habits.
#include "check.h"
#include <limits.h>
#include <string.h>

enum { N = 16, Results = 48 };

static void run(int i, long *r) {
  unsigned char byte = 250 + i % 6;
  signed char tiny = -i;
  unsigned short half = 65535 - i;
  unsigned word = -i;
  _Bool flag = i * 0.25;
  *r++ = byte + byte, *r++ = byte << 9, *r++ = ~byte, *r++ = (byte += 9), *r++ = tiny >> 1;
  *r++ = (tiny *= 2.6), *r++ = ++half, *r++ = word / 3, *r++ = word >> 28, *r++ = word + 20;
  *r++ = (long)(word + 20u) - 20, *r++ = i - 8 < 3u, *r++ = (i - 8) / 3, *r++ = (i - 8) % 3;
  *r++ = flag, *r++ = flag--, *r++ = (flag += 2), *r++ = -(i > 3), *r++ = !i + !!i;
  *r++ = 1L << (i + 30), *r++ = INT_MIN + i, *r++ = LONG_MIN / (i + 1), *r++ = - -i - (i - -i);
  *r++ = (float)(16777217 + i), *r++ = (unsigned)(i * 2.5e8), *r++ = (int)(-0.7 * i);
  *r++ = (i & 3) == 3 | i >> 1 ^ 5, *r++ = i / 2 * 2, *r++ = 100 / (i + 1) / 2;
  *r++ = (short)(i * 5000) * 2L, *r++ = i ? 0.1f == 0.1 : -1, *r++ = '\377' + sizeof(i++);

  int table[3][4] = {{1, 2}, [2] = {i, [3] = 9}}, *p = &table[2][0], **indirect = &p;
  *r++ = *(*indirect)++, *r++ = p[2], *r++ = (-1)[p], *r++ = p - table[2], *r++ = table[1][i % 4];
  *r++ = ((unsigned char *)&word)[1], *r++ = (int[]){4, 5, i}[i % 3];
  int at = 0;
  table[0][at++] += 5;
  *r++ = table[0][0] + at;
  char text[8] = "a\"\\\n";
  *r++ = text[i % 8];
  double real = i;
  memcpy(r++, &real, sizeof real);
  memset(r++, i, 3);
  *r++ = __builtin_popcount(word) + __builtin_clz(i + 1) + __builtin_ctzl(i + 1);
}

int main(void) {
  long out[N][Results] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++)
    run(i, out[i]);
  for (int i = 0; i < N; i++) {
    long expected[Results] = {0};
    run(i, expected);
    for (int k = 0; k < Results; k++)
      EXPECT(out[i][k] == expected[k]);
  }
}
