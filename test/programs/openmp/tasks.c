// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Tasks, and the loops that must keep an order.
#include "check.h"

#include <omp.h>

enum { n = 100 };

static void tasksCopyTheirVariables(void) {
  int seen[4] = {0}, chain = 0, sum = 0, looped = 0, starts[12], last = -1;
#pragma omp target map(seen, chain, sum, looped, starts, last)
#pragma omp parallel num_threads(4)
  {
    int own = omp_get_thread_num();
#pragma omp task
    own += 100;
#pragma omp taskwait
    seen[own] = 1;
#pragma omp single
    {
#pragma omp task depend(out : chain)
      chain = 2;
#pragma omp task depend(inout : chain)
      chain *= 21;
#pragma omp taskgroup task_reduction(+ : sum)
      for (int i = 0; i < n; ++i) {
#pragma omp task in_reduction(+ : sum)
        sum += i;
      }
#pragma omp taskloop reduction(+ : looped) lastprivate(last)
      for (int i = 0; i < n; ++i)
        looped += last = i;
      int position = 0;
#pragma omp taskloop num_tasks(3) firstprivate(position)
      for (int i = 0; i < 12; ++i)
        starts[i] = position++;
    }
  }
  EXPECT(seen[0] + seen[1] + seen[2] + seen[3] == 4);
  EXPECT(chain == 42 && sum == 4950 && looped == 4950 && last == n - 1);
  for (int i = 0; i < 12; ++i)
    EXPECT(starts[i] == i % 4);
}

static void loopsKeepTheirOrder(void) {
  int order[n], next = 0, inclusive[n], exclusive[n], running = 5, before = 0, shifted[n] = {1, 2};
#pragma omp target map(order, next, inclusive, exclusive, running, before, shifted)
  {
#pragma omp parallel for ordered schedule(dynamic) num_threads(4)
    for (int i = 0; i < n; ++i) {
#pragma omp ordered
      order[next++] = i;
    }
#pragma omp parallel num_threads(3)
#pragma omp for reduction(inscan, + : running)
    for (int i = 0; i < n; ++i) {
      running += i;
#pragma omp scan inclusive(running)
      inclusive[i] = running;
    }
#pragma omp simd reduction(inscan, max : before)
    for (int i = 0; i < n; ++i) {
      exclusive[i] = before;
#pragma omp scan exclusive(before)
      before = i % 10;
    }
#pragma omp simd safelen(2)
    for (int i = 2; i < n; ++i)
      shifted[i] = shifted[i - 2] + 2;
  }
  for (int i = 0; i < n; ++i) {
    EXPECT(order[i] == i && inclusive[i] == 5 + i * (i + 1) / 2 && shifted[i] == i + 1);
    EXPECT(exclusive[i] == (i == 0 ? 0 : i <= 10 ? i - 1 : 9));
  }
  EXPECT(running == 4955 && before == 9);
}

static void chunksKeepTheirOrder(int chunk) {
  int counted[1000], whole[n] = {1};
#pragma omp target parallel for schedule(dynamic, chunk) map(from : counted)
  for (int i = 0; i < 1000; ++i)
    counted[i] = i % chunk == 0 ? 0 : counted[i - 1] + 1;
#pragma omp target map(whole)
#pragma omp taskloop grainsize(n) shared(whole)
  for (int i = 1; i < n; ++i)
    whole[i] = whole[i - 1] + 1;
  for (int i = 0; i < 1000; ++i)
    EXPECT(counted[i] == i % chunk);
  EXPECT(whole[n - 1] == n);
}

static void loopsAreTransformed(void) {
  int visit[4][6], next = 0, grid[10][7] = {{0}}, i, j;
#pragma omp target map(visit, next)
#pragma omp tile sizes(2, 3)
  for (int row = 0; row < 4; ++row)
    for (int column = 0; column < 6; ++column)
      visit[row][column] = next++;
  EXPECT(visit[1][0] == 3 && visit[0][3] == 6 && visit[3][5] == 23);

#pragma omp target teams distribute parallel for collapse(2) map(grid)
#pragma omp tile sizes(4, 4)
  for (i = 0; i < 10; ++i)
    for (j = 0; j < 7; ++j)
      grid[i][j] += i * 7 + j;
#pragma omp target teams distribute parallel for map(grid)
#pragma omp unroll partial(4)
  for (int row = 0; row < 10; ++row) {
#pragma omp unroll full
    for (int column = 0; column < 7; ++column)
      grid[row][column] += 1;
  }
  for (i = 0; i < 70; ++i)
    EXPECT(grid[i / 7][i % 7] == i + 1);
}

int main(void) {
  tasksCopyTheirVariables();
  loopsKeepTheirOrder();
  chunksKeepTheirOrder(77);
  loopsAreTransformed();
}
