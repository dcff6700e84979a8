// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// The arrays of a struct are reached on the device, whether the struct is mapped later or never.
#include "check.h"

enum { N = 64 };
struct Grid {
  int n;
  long *in, *out;
};

static void expectSums(const struct Grid *grid, long added) {
  for (int i = 0; i < N; i++)
    EXPECT(grid->out[i] == i + added);
}

int main(void) {
  struct Grid grid = {N, calloc(N, sizeof(long)), calloc(N, sizeof(long))}, *p = &grid;
  for (int i = 0; i < N; i++)
    grid.in[i] = i;

#pragma omp target data map(to : grid.in[0 : N]) map(from : grid.out[0 : N])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < grid.n; i++)
    grid.out[i] = grid.in[i] + 1;
  expectSums(p, 1);

#pragma omp target teams distribute parallel for map(to : p->in[0 : N]) map(from : p->out[0 : N])
  for (int i = 0; i < N; i++)
    p->out[i] = p->in[i] + 2;
  expectSums(p, 2);

#pragma omp target teams distribute parallel for map(to : p->n, p->in[0 : N]) map(from : p->out[0 : N])
  for (int i = 0; i < p->n; i++)
    p->out[i] = p->in[i] + 3;
  expectSums(p, 3);

#pragma omp target data map(to : p->in[0 : N]) map(from : p->out[0 : N])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < p->n; i++)
    p->out[i] = p->in[i] + 4;
  expectSums(p, 4);
}
