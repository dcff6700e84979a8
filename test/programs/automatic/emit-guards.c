// RUN: %aclang -fauto-offload --emit=openmp -I %checkout/test/support %s -o %t.c
// RUN: %aclang -O2 %offload %t.c -lm -o %t && env OMP_NUM_THREADS=2 %on-device %t 2>&1 | FileCheck %s
// RUN: %stock-clang %t.c -lm -o %t.stock && env OMP_NUM_THREADS=2 %t.stock 2>&1 | FileCheck %s
#include "check.h"

#include <fenv.h>
#include <omp.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 512 };

static void add(double *a, double amount) {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    a[i] += amount;
}

static void mark(double *a, const char *wanted, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    if (wanted[i])
      a[i] = 1;
}

int main(void) {
  double a[N] = {0}, b[N] = {0}, *fromOneA = a - 1, *fromOneB = b - 1;
  add(a, 1);
  add(b, 2);
  EXPECT(fromOneA[1] == 1);
  add(a, 1);
  add(b, 2);
  EXPECT(fromOneB[1] == 4);

  // CHECK: stays on the host: the size of what 'a' points to is not known
  enum { Size = 1 << 16 };
  static char wanted[2 * Size] = {1};
  double *pages = mmap(0, 16 * Size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(pages, Size, PROT_READ | PROT_WRITE);
  mark(pages, wanted, 2 * Size);
  EXPECT(pages[0] == 1);

  // CHECK: stays on the host: the program has set a rounding mode
  fesetround(FE_UPWARD);
  add(a, 1e-30);
  fesetround(FE_TONEAREST);
  EXPECT(a[0] > 2);

  // CHECK: stays on the host: the program has turned its threads off
  omp_set_num_threads(1);
#pragma omp parallel for
  for (int i = 1; i < N; i++)
    b[i] = b[i - 1] + 1;
  EXPECT(b[N - 1] == N + 3);
}
