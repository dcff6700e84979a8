// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Data moves when its count leaves or reaches zero, or when 'always' or 'update' asks.
#include "check.h"
#include <omp.h>

enum { N = 8 };

static void increment(int *a) {
#pragma omp target teams distribute parallel for map(tofrom : a[0 : N])
  for (int i = 0; i < N; i++)
    a[i]++;
}

static int isPresent(void *p) { return omp_target_is_present(p, omp_get_default_device()); }

int main(void) {
  int a[N] = {0};
#pragma omp target data map(a)
  {
    increment(a);
    EXPECT(a[0] == 0);
#pragma omp target data map(a[2 : 3])
    increment(a);
    EXPECT(a[2] == 0);
  }
  EXPECT(a[0] == 2 && a[7] == 2 && !isPresent(a));

#pragma omp target enter data map(to : a)
  a[0] = 50;
#pragma omp target enter data map(to : a)
  increment(a);
#pragma omp target exit data map(from : a)
  EXPECT(a[0] == 50 && isPresent(a));
#pragma omp target exit data map(from : a)
  EXPECT(a[0] == 3 && !isPresent(a));

#pragma omp target enter data map(alloc : a)
#pragma omp target enter data map(always, to : a)
  increment(a);
#pragma omp target exit data map(always, from : a[0 : 4])
  EXPECT(a[3] == 4 && a[4] == 3);
  a[1] = 10;
  a[2] = 20;
#pragma omp target update to(a[1 : 1])
  increment(a);
#pragma omp target update from(a[1 : 2]) if (0)
  EXPECT(a[1] == 10);
#pragma omp target update from(a[1 : 2])
  EXPECT(a[0] == 4 && a[1] == 11 && a[2] == 5);
#pragma omp target exit data map(release : a)
  EXPECT(a[0] == 4 && !isPresent(a));

#pragma omp target enter data map(to : a)
#pragma omp target enter data map(to : a)
  increment(a);
#pragma omp target exit data map(delete : a)
  EXPECT(a[0] == 4 && !isPresent(a));
#pragma omp target exit data map(from : a)
#pragma omp target update from(a)
  EXPECT(a[0] == 4);
}
