// RUN: %advisor %s | FileCheck %s --implicit-check-not='left alone'
// RUN: %advisor %s -o %t.cpp && %aclangxx %offload -O2 %t.cpp -o %t && %on-device %t
// RUN: %stock-clang %t.cpp -o %t && env OMP_NUM_THREADS=2 OMP_NUM_TEAMS=2 %t
// Variables that threads, teams and the host have in common.
#include "check.h"

constexpr int N = 10000;
static double cells[N + 1], others[N];
static double step = 1;

// CHECK: no teams: a critical section
static double largest(const double *a, int n) {
  double best = 0;
#pragma omp parallel for
  for (int i = 0; i < n; i++) {
#pragma omp critical
    if (a[i] > best)
      best = a[i];
  }
  return best;
}

static int lastAbove(const double *a, int n, double limit) {
  int last = -1;
#pragma omp parallel for lastprivate(conditional : last)
  for (int i = 0; i < n; i++)
    if (a[i] > limit)
      last = i;
  return last;
}

// CHECK: no target data: 'by' may lead to a variable that the host uses
static void advance(double *a, int n, const double *by) {
  for (int t = 0; t < 50; t++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      a[i] += *by;
    step += 1;
  }
}

// RUN: %advisor %s --model %S/Inputs/model-v1.json --variant %(line+7)=1 -o %t.cpp
// RUN: grep "target data" %t.cpp | grep 'a\[0:n'
// RUN: %aclangxx %offload -O2 %t.cpp -o %t && %on-device %t
static double total;
static double watch(double *a, int n) {
  double seen = 0;
  for (int t = 0; t < 50; t++) {
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      a[i] += 1;
    seen += total;
  }
  return seen;
}

// CHECK: no target data: stock Clang loses what a lambda has captured
static double inLambda() {
  double time = 0;
  [&] {
    for (int t = 0; t < 10; t++) {
#pragma omp parallel for
      for (int i = 0; i < N; i++)
        others[i] += time;
      time += 1;
    }
  }();
  return time;
}

static void fill() {
  int next = 0;
#pragma omp parallel for
  for (int i = 0; i < N; i++) {
    int place;
#pragma omp atomic capture
    place = next++;
    others[place] = -1;
  }
}

static void subtract(const double *__restrict a, const double *__restrict b, double *__restrict c) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    c[i] = a[i] - b[i];
}

static void sumRows(const double *a, double *sums, int n) {
  int i, j;
  double sum;
#pragma omp parallel private(i, j, sum)
  {
#pragma omp for
    for (i = 0; i < n; i++) {
      sum = 0;
      for (j = 0; j < n; j++)
        sum += a[i * n + j];
      sums[i] = sum;
    }
  }
}

// CHECK: no target data: 'sum' may lead to a variable
static void normalize(double *a, int n, const double *sum) {
  for (int t = 0; t < 50; t++) {
#pragma omp parallel for reduction(+ : total)
    for (int i = 0; i < n; i++)
      total += 1;
#pragma omp parallel for
    for (int i = 0; i < n; i++)
      a[i] = *sum;
  }
}

// CHECK: no teams: 'x' cannot be both
static int firstAndLast(int n, int x) {
#pragma omp parallel for firstprivate(x) lastprivate(x)
  for (int i = 0; i < n; i++)
    x = i + 2;
  return x;
}

int main() {
  EXPECT(firstAndLast(9, 1) == 10);
  advance(cells, N, &step);
  EXPECT(cells[0] == 1275);
  EXPECT(watch(cells, N) == 0 && cells[1] == 1325);
  EXPECT(watch(&total, 1) == 1275);
  cells[7] = 2000;
  EXPECT(largest(cells, N) == 2000 && lastAbove(cells, N, 1500) == 7);
  EXPECT(inLambda() == 10 && others[0] == 45);
  fill();
  EXPECT(others[0] == -1 && others[N - 1] == -1);
  subtract(cells + 1, cells, others);
  EXPECT(others[6] == 675);
  sumRows(cells, others, 4);
  EXPECT(others[0] == 5300 && others[1] == 5975);
  normalize(others, 2, &total);
  EXPECT(others[1] == 150);
}
