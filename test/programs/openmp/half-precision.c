// RUN: %aclang -O2 -ffp-contract=off %offload %s -o %t && %on-device %t
// _Float16 converts and rounds as on the host, for every value that it has.
#include "check.h"

#include <string.h>

enum { values = 1 << 16 };

struct Result {
  float wide;
  _Float16 fromFloat, fromDouble, computed, stepped;
  int truth;
};

static struct Result compute(unsigned short bits) {
  _Float16 x;
  memcpy(&x, &bits, sizeof x);
  x = x == x ? x : 1;
  // Half of a unit in the last place, and a little more than a float can tell.
  struct Result result = {x, (float)x * (1 + 0x1p-11f), (double)x * (1 + 0x1p-11 + 0x1p-40)};
  result.computed = -x * (_Float16)0.3 + (_Float16)(bits % 7) / 3;
  result.stepped = x;
  result.stepped++;
  result.stepped *= 1.5f16;
  result.truth = !x + 2 * (x < 0.5f16) + 4 * (x > -100 && x < 100 ? (int)x : 0);
  return result;
}

static struct Result device[values];

int main(void) {
  _Float16 largest = 0;
#pragma omp target teams distribute parallel for map(from : device) reduction(max : largest)
  for (int i = 0; i < values; ++i) {
    device[i] = compute(i);
    largest = i < 2000 && i > largest ? i : largest;
  }
  for (int i = 0; i < values; ++i) {
    struct Result host = compute(i);
    EXPECT(memcmp(&device[i], &host, sizeof host) == 0);
  }
  EXPECT(largest == 1999);
}
