// REQUIRES: x86_64
// RUN: %aclang %offload %s %S/Inputs/image-v4.o -o %t && %on-device --tuned %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device --tuned %t
// RUN: %aclang --prebuild=%t.bin %t && env OMP_TARGET_OFFLOAD=mandatory ACLANG_BINARY=%t.bin %t
// An object with an image of format 4.
#include "check.h"

void square(int n, const float a[n][n], float product[n][n]);

int main(void) {
  enum { N = 41 };
  float a[N][N], product[N][N];
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      a[i][j] = i;
  square(N, a, product);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      EXPECT(product[i][j] == i * N * (N - 1) / 2);
}

// UNSUPPORTED: sanitized
