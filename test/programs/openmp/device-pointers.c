// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Device addresses from omp_target_alloc and use_device_ptr can be offset, copied and used.
#include "check.h"
#include <omp.h>

enum { N = 40 };

static void triple(int *onDevice, int n) {
#pragma omp target teams distribute parallel for is_device_ptr(onDevice)
  for (int i = 0; i < n; i++)
    onDevice[i] *= 3;
}

int main(void) {
  int device = omp_get_default_device(), host = omp_get_initial_device();
  int a[N], *p = a;
  for (int i = 0; i < N; i++)
    a[i] = i;

  int *memory = omp_target_alloc(sizeof a, device);
  EXPECT(memory != NULL && omp_target_memcpy(memory, a, sizeof a, 0, 0, device, host) == 0);
  triple(memory + 10, 5);
  EXPECT(omp_target_memcpy(a, memory, 10 * sizeof *a, 0, 10 * sizeof *a, host, device) == 0);
  EXPECT(a[0] == 30 && a[4] == 42 && a[5] == 15 && a[10] == 10);

#pragma omp target data map(p[0 : N])
#pragma omp target data use_device_ptr(p)
  {
    EXPECT(omp_target_memcpy(p, memory, sizeof a, 0, 0, device, device) == 0);
    triple(p + 1, N - 1);
  }
  EXPECT(a[0] == 0 && a[1] == 3 && a[10] == 90 && a[N - 1] == 3 * (N - 1));
  omp_target_free(memory, device);
}
