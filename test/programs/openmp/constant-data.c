// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Tables and strings in read-only memory can be used in a region; nothing is written back to them.
#include "check.h"

static const struct {
  int count;
  double weights[2];
} rules[2] = {{1, {2, 3}}, {4, {5, 6}}};
static const int primes[4] = {2, 3, 5, 7};

static const struct Unit {
  const char *name;
  int scale;
} units[3] = {{"metre", 1}, {&"kilometre"[4], 1000}, {0, 7}};

static const char *const grades = "CBA";

static int describe(int i) {
  static const char *days[] = {"Monday", "Tuesday", "Friday"};
  struct Unit unit = units[i];
  return __builtin_strlen(days[i]) + (unit.name ? unit.name[0] * units[i].scale : unit.scale);
}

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

#pragma omp target teams distribute parallel for map(from : out)
  for (int i = 0; i < 3; i++)
    out[i] = describe(i) + grades[i];
  EXPECT(out[0] == 6 + 'm' + 'C' && out[1] == 7 + 1000 * 'm' + 'B' && out[2] == 13 + 'A');
}
