// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Serial code of any shape may stand around the parallel loops of one region.
#include "check.h"
#include <string.h>

enum { N = 100 };

static void swapPointers(int offload, int steps, int *a, int *b) {
#pragma omp target if (offload) map(a[0 : N], b[0 : N])
  for (int t = 0; t < steps; t++) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
      b[i] = a[(i + 1) % N] + a[(i + N - 1) % N] + t;
    int *kept = a;
    a = b;
    b = kept;
    a[0] = t;
  }
}

static void converge(int offload, int steps, int *a, int *b) {
#pragma omp target if (offload) map(a[0 : N], b[0 : N])
  {
    double largest;
    int rounds = 0;
    do {
      largest = 0;
#pragma omp parallel for reduction(max : largest)
      for (int i = 0; i < N; i++) {
        a[i] /= 2;
        largest = a[i] > largest ? a[i] : largest;
      }
      b[rounds++] = largest;
    } while (largest > steps);
    while (b[0]-- % 4 != 0) {
#pragma omp parallel for
      for (int i = 0; i < a[N - 1] + rounds; i++)
        b[i + 20] += rounds;
    }
  }
}

static void jump(int offload, int steps, int *a, int *b) {
#pragma omp target if (offload) map(a[0 : N], b[0 : N])
  {
    int t = 0;
  again:
    for (;; t++) {
      if (a[t] % 5 == 1)
        continue;
      switch (t % 3) {
      case 0:
#pragma omp parallel for
        for (int i = 0; i < N; i++)
          b[i] += a[i];
      case 1:
        b[t] = -t;
        break;
      default:
        if (b[50] > 1000 * steps)
          goto done;
      }
      if (t++ % 4 == 0)
        break;
    }
    if (t < 60)
      goto again;
  done:
    a[0] = t;
  }
}

static void compare(void (*run)(int, int, int *, int *)) {
  int data[2][2][N] = {0};
  for (int offload = 0; offload < 2; offload++) {
    for (int i = 0; i < N; i++)
      data[offload][0][i] = i * i % 997;
    run(offload, 5, data[offload][0], data[offload][1]);
  }
  EXPECT(memcmp(data[0], data[1], sizeof data[0]) == 0);
}

int main(void) {
  compare(swapPointers);
  compare(converge);
  compare(jump);
}
