// RUN: %aclang -O2 %openacc %s -o %t
// DEFINE: %{two} = env POCL_DEVICES="pthread pthread" ACLANG_DEVICE=Portable
// RUN: %{two} %on-device %t 2>&1 | FileCheck %s -DFIRST=0
// RUN: %{two} ACC_DEVICE_TYPE=" NOT_HOST" ACC_DEVICE_NUM=1 %t 2>&1 | FileCheck %s -DFIRST=1
// CHECK: starts on device [[FIRST]]
// CHECK: warning: there is no 'nvidia' device, so the OpenCL devices stand in
// RUN: not %{two} ACC_DEVICE_NUM=2 %t 2>&1 | FileCheck %s --check-prefix=NUMBER
// NUMBER: error: ACC_DEVICE_NUM=2 {{.*}} valid values are: 0, 1
// RUN: not env ACC_DEVICE_TYPE=tpu %t 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: error: ACC_DEVICE_TYPE=tpu {{.*}} default, host, not_host, opencl, nvidia, radeon
// RUN: echo '#include <openacc.h>' | %aclang -fopenacc -std=c89 -pedantic-errors -Wsystem-headers -fsyntax-only -x c -
#include "check.h"

#include <openacc.h>
#include <pthread.h>
#include <string.h>

enum { N = 16 };
static int a[N], b[N];

static int addOne(void) {
  int onDevice = 0;
#pragma acc serial copy(a, onDevice)
  {
    for (int i = 0; i < N; i++)
      a[i]++;
    onDevice = acc_on_device(acc_device_not_host);
  }
  return onDevice;
}

static void *readNumber(void *number) {
  *(int *)number = acc_get_device_num(acc_device_opencl);
  return NULL;
}

static void devices(void) {
  int first = acc_get_device_num(acc_device_default), inThread = -1;
  fprintf(stderr, "starts on device %d\n", first);
  EXPECT(acc_get_device_type() == acc_device_opencl && acc_on_device(acc_device_host));
  EXPECT(acc_get_num_devices(acc_device_not_host) == 2 && acc_get_num_devices(acc_device_host) == 1);
  EXPECT(strlen(acc_get_property_string(1, acc_device_opencl, acc_property_name)) > 0);
  EXPECT(acc_get_property(2, acc_device_opencl, acc_property_memory) == 0);

#pragma acc set device_num(1 - first)
  pthread_t thread;
  pthread_create(&thread, NULL, readNumber, &inThread);
  pthread_join(thread, NULL);
  EXPECT(inThread == first && acc_get_device_num(acc_device_current) == 1 - first);

  // The host is a device like any other, and choosing it is no fallback.
  acc_set_device_type(acc_device_host);
  EXPECT(!addOne() && a[0] == 1 && acc_is_present(a, sizeof a) && acc_deviceptr(a) == a);
  acc_set_device_num(1, acc_device_nvidia);
  acc_create(b, sizeof b);
  acc_set_device_num(0, acc_device_opencl);
  EXPECT(!acc_is_present(b, sizeof b));
  acc_copyin(a, sizeof a);
  EXPECT(addOne());
  acc_memcpy_d2d_async(b, a, sizeof a, 1, 0, 3);
  acc_set_device_num(1, acc_device_opencl);
  acc_wait_device_async(3, 4, 0);
  acc_copyout_async(b, sizeof b, 4);
  acc_wait(4);
  EXPECT(a[N - 1] == 1 && b[N - 1] == 2);

  acc_set_device_num(0, acc_device_opencl);
#pragma acc shutdown
#pragma acc init
  EXPECT(!acc_is_present(a, 0));
}

static void memory(void) {
  size_t before = acc_get_property(0, acc_device_opencl, acc_property_free_memory);
  int *device = acc_malloc(2 * sizeof a);
  EXPECT(acc_get_property(0, acc_device_opencl, acc_property_free_memory) == before - 2 * sizeof a);
  a[3] = 30;
  acc_memcpy_to_device(device, a, sizeof a);
  acc_memcpy_device(device + N, device, sizeof a);
  acc_map_data(a, device + N, sizeof a);
  EXPECT(acc_deviceptr(&a[3]) == device + N + 3 && acc_hostptr(device + N + 3) == &a[3]);
  EXPECT(acc_hostptr(device) == NULL && !acc_is_present(a, sizeof a + 1));
  addOne();
  acc_update_self(&a[3], sizeof(int));
  EXPECT(a[3] == 31 && a[2] == 1);
  acc_unmap_data(a);
  acc_memcpy_from_device(b, device, sizeof b);
  EXPECT(b[3] == 30 && acc_deviceptr(a) == NULL);
  acc_free(device);
  EXPECT(acc_get_property(0, acc_device_opencl, acc_property_free_memory) == before);

  EXPECT(acc_pcopyin(a, sizeof a) == acc_create(a, sizeof a));
  acc_copyin(a, sizeof a);
  addOne();
  acc_copyout(a, sizeof a);
  EXPECT(a[3] == 31);
  acc_copyout_finalize(a, sizeof a);
  EXPECT(a[3] == 32 && !acc_is_present(a, sizeof a));
}

int main(void) {
  devices();
  memory();
}
