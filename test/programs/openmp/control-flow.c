// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Every statement of C, and every side effect in a condition, behaves as on the host.
#include "check.h"

enum { N = 60, Results = 9 };

static int bump(int *counter) { return ++*counter; }

static void run(int i, int *out) {
  int r = 0;
  switch (i % 8) {
  default:
    r += 100;
  case 0:
    r += 1;
  case 1: {
    r += 2;
    break;
  }
  case 3 ... 4:
    switch (i % 3) {
    case 0:
      r = 7;
      break;
    }
    r -= 50;
  }
  out[0] = r;

  int k;
  for (k = 0, r = 0; k < 20; k++) {
    switch ((i + k) % 4) {
    case 0:
      continue;
    case 1:
      break;
    default:
      r += k;
    }
    if (r > i)
      break;
    r++;
  }
  out[1] = 100 * r + k;

  k = r = 0;
  do {
    if (k % 2)
      continue;
    r += k;
  } while (++k < i % 9);
  out[2] = r;

  k = i, r = 0;
  while (k-- > 0 && (r += 3) < 70)
    ;
  out[3] = 100 * r + k;

  r = 0;
  k = (i % 2 && bump(&r)) || (i % 3 ? bump(&r) > 5 : (r += 10, 0));
  out[4] = 2 * r + k;

  for (k = 0; k < 9; k++)
    for (r = 0; r < 9; r++)
      if (k * r == i)
        goto found;
  k = r = -1;
found:
  out[5] = 10 * k + r;

  r = 0, k = i + 1;
again:
  k = k % 2 ? 3 * k + 1 : k / 2;
  if (++r < 40 && k != 1)
    goto again;
  out[6] = r;

  // A switch that jumps into the middle of a loop.
  r = 0, k = i / 3 + 1;
  switch (i % 3) {
  case 0:
    do {
      r += 100;
    case 1:
      r += 10;
    case 2:
      r += 1;
    } while (--k > 0);
  }
  out[7] = r;

  // The body moves both the counter and the bound.
  int limit = 30;
  for (r = k = 0; k < limit; k++) {
    k += k == i;
    limit -= k % 5 == 0;
    r += ({
      int square = k * k;
      square ?: 9;
    });
  }
  out[8] = r;
}

int main(void) {
  int out[N][Results] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
    if (i == 13)
      continue;
    run(i, out[i]);
  }
  for (int i = 0; i < N; i++) {
    int expected[Results] = {0};
    if (i != 13)
      run(i, expected);
    for (int k = 0; k < Results; k++)
      EXPECT(out[i][k] == expected[k]);
  }
}
