// RUN: %aclang -O2 %offload -DSTEP=2 --emit=cuda %s -o %t.cu && FileCheck %s < %t.cu
// RUN: %stand-in %t.cu -o %t && %on-gpu %t
#include "check.h"

#include <math.h>
#include <string.h>

// CHECK: {{^}}extern const double gravity = 9.5;
const double gravity = 9.5;

// CHECK: {{^}}// A comment of the user's.
// A comment of the user's.
enum Colour { Red, Green };
struct Pair {
  int this, new;
};

// CHECK: __global__ void {{.*}}scale
// CHECK: {{^}}static void scale(
static void scale(int rows, int class, double a[restrict rows][class], const double *restrict by) {
#pragma omp target teams distribute parallel for collapse(2) map(a[0 : rows]) map(to : by[0 : class])
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < class; j++)
      a[i][j] = STEP * by[j] + i;
}

static int max(int a, int b) { return a > b ? a : b; }

static int jumps(int x) {
  if (x < 0)
    goto end;
  const int twice = 2 * x, *same = &twice;
  struct Pair pair = {.new = 1};
  switch (x) {
  case 1:;
    int one = 1;
    x = one + *same + pair.new;
    break;
  default:
    x = 0;
  }
end:
  return x;
}

int main(void) {
  int rows = 9, template = 35;
  double(*a)[template] = malloc(rows * sizeof *a);
  double *by = calloc(template, sizeof *by);
  by[34] = 4;
  scale(rows, template, a, by);
  EXPECT(a[8][34] == 16 && a[3][0] == 3);

  struct Pair pair = {1, 2};
  int most = 0;
#pragma omp target teams distribute parallel for reduction(max : most) map(to : pair)
  for (int i = 0; i < 1000; i++)
    most = max(most, i % 77 * pair.new);
  EXPECT(most == 152);

#pragma omp target map(most)
  most = jumps(most - 151) + jumps(-most);
  EXPECT(most == 4 - 152 && jumps(1) == 4);

  // These mean something else in C++.
  enum Colour colour = 1;
  float two = 2;
  EXPECT(colour == Green && sizeof('a') == sizeof(int) && sqrt(two) == sqrt(2.0));
  EXPECT((colour - 2) % 4 == 3 && -colour > 0);
  EXPECT(sizeof(two < 1) == sizeof(int) && sizeof(!two) == sizeof(colour ? 'a' : 'b'));
  const char *path = "a/b";
  char *slash = strrchr(path, '/');
  EXPECT(slash == path + 1 && strchr(path, 'a')[2] == 'b');
#pragma omp parallel
  EXPECT(sqrt(two) == sqrt(2.0));
  free(a);
  free(by);
}
