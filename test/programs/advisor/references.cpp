// A reference may name an element of a mapped array, and the loops then stay on the host.
// RUN: %advisor %s -o %t.cpp && %aclangxx %offload -O2 -w %t.cpp -o %t && env ACLANG_PROFILE=%t.json %t
// RUN: grep '"kernel_launches": *[1-9]' %t.json
// RUN: %stock-clang %t.cpp -o %t && env OMP_NUM_THREADS=2 OMP_NUM_TEAMS=2 %t
#include "check.h"

constexpr int N = 10000;

struct Point {
  double x, y;
};

static void acrossLoops(int n, double *a, double *b, const double &step) {
  for (int t = 0; t < 30; t++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      a[i] += step;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      b[i] += 1;
  }
}

static void inOneIteration(int n, double *a, double *seen, const double &first) {
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
    a[i] += 1;
    if (i == 0)
      seen[0] = first;
  }
}

static void toAStruct(int n, Point *points, const Point &origin) {
#pragma omp parallel for
  for (int i = 1; i < n; i++)
    points[i].x = origin.y;
}

int main() {
  static double a[N], b[N];
  acrossLoops(N, a, b, b[N - 1]);
  EXPECT(a[9] == 435);
  acrossLoops(N, a, b, 1);
  EXPECT(a[9] == 465);
  inOneIteration(N, a, b, a[0]);
  EXPECT(b[0] == 466);
  static Point points[N] = {{0, 7}};
  toAStruct(N, points, points[0]);
  EXPECT(points[9].x == 7);
}
