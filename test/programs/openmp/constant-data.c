// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Tables and strings in read-only memory can be used in a region; nothing is written back to them.
#include "check.h"

static const struct {
  int count;
  double weights[2];
} rules[2] = {{1, {2, 3}}, {4, {5, 6}}};
static const int primes[4] = {2, 3, 5, 7};

static int sum(const int *values, int n) {
  int total = 0;
#pragma omp target teams distribute parallel for map(values[0 : n]) reduction(+ : total)
  for (int i = 0; i < n; i++)
    total += values[i];
  return total;
}

int main(void) {
  int out[4];
#pragma omp target teams distribute parallel for map(from : out)
  for (int i = 0; i < 4; i++) {
    const char *words[2] = {"a", "bcd"};
    out[i] = primes[i] * rules[i % 2].weights[1];
    for (const char *letter = words[i / 2]; *letter != '\0'; letter++)
      out[i] += 100;
  }
  EXPECT(out[0] == 106 && out[1] == 118 && out[2] == 315 && out[3] == 342);
  EXPECT(sum(primes, 4) == 17);
}
