// RUN: %aclang %offload -O2 %s -o %t && %on-device %t
// RUN: env OMP_TARGET_OFFLOAD=disabled OMP_NUM_THREADS=1 %t
// Directives for which Clang's own host code is wrong.
#include "check.h"

static void cyclic(int n, int *a, int offloads) {
#pragma omp target teams distribute parallel for schedule(static, 1) map(a[0:n]) if(offloads)
  for (int i = 0; i < n; i++)
    a[i] += i;
#pragma omp parallel for schedule(static, 1) lastprivate(n) if(offloads)
  for (long i = 0; i < 9; i++)
    n = ++a[i];
  EXPECT(n == a[8]);
}

static void longer(int n, int m, int *a, int offloads) {
#pragma omp target data map(a[0:n > m ? n : m]) if(offloads)
#pragma omp target map(a[0:n]) if(offloads)
  a[n - 1] = -1;
}

int main(void) {
  for (int offloads = 0; offloads < 2; offloads++) {
    int a[100] = {0};
    cyclic(100, a, offloads);
    for (int i = 0; i < 100; i++)
      EXPECT(a[i] == i + (i < 9));
    longer(50, 70, a, offloads);
    EXPECT(a[49] == -1);
  }
}
