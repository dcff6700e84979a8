// REQUIRES: x86_64
// RUN: %aclang %offload %s %S/Inputs/image-v3.o -o %t && %on-device %t
// An object with an image of format 3.
#include "check.h"

void blend(double *out, const float *in, int n, signed char a, unsigned short b, long c, float d,
           double e, _Bool negates);

int main(void) {
  enum { N = 100 };
  double out[N + 2];
  float in[N];
  for (int i = 0; i < N; i++)
    in[i] = i;
  blend(out, in, N, -3, 60000, -(1L << 40), 0.5f, 0.25, 1);
  for (int i = 0; i < N; i++)
    EXPECT(out[i + 2] == -0.5 * i + 0.25 - 3 + 60000 - (1L << 40));
}
