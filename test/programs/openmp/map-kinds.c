// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Explicit and implicit maps copy what they name, in the direction that they name.
#include "check.h"

static double fileScale = 2.5;

// A length that is left out reaches the last element that the stride can.
static void stridesReachTheEnd(int one, int three) {
  int fixed[2][8] = {0}, varying[2][one + 7];
#pragma omp target data map(alloc : fixed, varying)
  {
#pragma omp target
    for (int i = 0; i < 16; i++)
      fixed[i / 8][i % 8] = varying[i / 8][i % 8] = 1;
    for (int i = 0; i < 16; i++)
      varying[i / 8][i % 8] = 0;
#pragma omp target update from(fixed[0 : 1][one : : three], varying[0 : 2][ : : three])
#pragma omp target update from(fixed[1 : 1][2 : : 5]) nowait
#pragma omp taskwait
  }
  for (int i = 0; i < 8; i++)
    EXPECT(fixed[0][i] == (i % 3 == 1) && fixed[1][i] == (i % 5 == 2) &&
           varying[1][i] == (i % 3 == 0));
}

int main(int argc, char **argv) {
  int in = 1, out = 0, both = 3, unnamed = 4, array[2] = {5, 6};
#pragma omp target map(to : in) map(from : out) map(tofrom : both)
  {
    out = in + unnamed;
    both *= 2;
    array[1] += fileScale * 2;
    in = unnamed = fileScale = -1;
  }
  EXPECT(in == 1 && out == 5 && both == 6 && unnamed == 4 && array[1] == 11 && fileScale == 2.5);

  char c = -3;
  short s = -300;
  float f = 0.5f;
  _Bool b = 1;
  unsigned long big = 1UL << 63;
  double sum = 0;
#pragma omp target map(sum)
  sum = c + s + f + b + (int)(big >> 62);
  EXPECT(sum == (char)-3 - 296.5);
#pragma omp target defaultmap(tofrom : scalar)
  c++, s++, f++, b = !b;
  EXPECT(c == (char)-2 && s == -299 && f == 1.5f && !b);

  int grid[6][4] = {0};
#pragma omp target teams distribute parallel for map(grid[2 : 3][0 : 4])
  for (int i = 2; i < 5; i++)
    grid[i][3] = i;
  EXPECT(grid[1][3] == 0 && grid[2][3] == 2 && grid[4][3] == 4 && grid[5][3] == 0);

  // Pointers into present data find it, with a zero-length section or with no clause at all.
  int line[10] = {0}, *middle = line + 5, *start = line, *none = NULL, empty = argc - 1;
  long distance = 0;
#pragma omp target data map(line)
#pragma omp target map(start[ : 0], none[0 : empty], distance)
  {
    middle[-1] = 7;
    start[5] = start[4] + (none == NULL);
    distance = middle - start;
  }
  EXPECT(line[4] == 7 && line[5] == 8 && distance == 5);

#pragma omp target map(line[7 : ], array[ : 1])
  line[9] = array[0];
  EXPECT(line[9] == 5);
  stridesReachTheEnd(1, 3);
}
