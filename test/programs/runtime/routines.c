// RUN: %aclang %offload --offload-arch=cpu --kernel-formats=source %s -lOpenCL -o %t
// RUN: env POCL_DEVICES="pthread pthread" %on-device %t
// RUN: not %t invalid 2>&1 | FileCheck %s
// The device routines of <omp.h>, across two devices, and `interop`.
#define CL_TARGET_OPENCL_VERSION 120
#include "check.h"
#include <CL/cl.h>
#include <omp.h>
#include <unistd.h>

int main(int argc, char **argv) {
  if (argc > 1) {
    int invalid = omp_invalid_device;
    // CHECK: routines.c:[[@LINE+1]]: error: this construct's device is omp_invalid_device
#pragma omp target enter data map(to : argc) device(invalid)
  }
  int host = omp_get_initial_device(), grid[3][4][5], block[2][3][3] = {0};
  EXPECT(host == 2 && omp_get_device_num() == host);
  EXPECT(omp_target_is_accessible(grid, sizeof grid, host));
  EXPECT(!omp_target_is_accessible(grid, sizeof grid, 0));
  int *on0 = omp_target_alloc(sizeof grid, 0), *on1 = omp_target_alloc(sizeof block, 1);
#pragma omp target is_device_ptr(on0) device(0)
  for (int i = 0; i < 60; ++i)
    on0[i] = i;
  EXPECT(omp_target_memset(on1, 0xff, sizeof block, 1) == on1);

  size_t volume[] = {2, 2, 2}, to[] = {0, 1, 1}, from[] = {1, 2, 3};
  size_t blockSize[] = {2, 3, 3}, gridSize[] = {3, 4, 5};
  EXPECT(omp_target_memcpy_rect(NULL, NULL, 0, 0, NULL, NULL, NULL, NULL, NULL, 1, 0) >= 3);
  EXPECT(omp_target_memcpy_rect(on1, on0, sizeof(int), 3, volume, to, from, blockSize, gridSize, 1, 0) == 0);
  EXPECT(omp_target_memcpy_rect(on1, on0, sizeof(int), 3, volume, from, to, gridSize, blockSize, 1, 0) != 0);
  EXPECT(omp_target_memcpy(block, on1, sizeof block, 0, 0, host, 1) == 0);
  for (int i = 0; i < 2; ++i)
    for (int j = 0; j < 3; ++j)
      for (int k = 0; k < 3; ++k)
        EXPECT(block[i][j][k] == (j && k ? (i + 1) * 20 + (j + 1) * 5 + k + 2 : -1));

  // The copy must follow the task that it depends on, and come before the region.
  int late = 0, result = 0;
  omp_depend_t order;
#pragma omp depobj(order) depend(inout : late)
#pragma omp parallel num_threads(2)
#pragma omp single
  {
#pragma omp task depend(out : late) shared(late)
    {
      usleep(50000);
      late = 42;
    }
    EXPECT(omp_target_memcpy_async(on0, &late, sizeof late, 0, 0, 0, host, 1, &order) == 0);
    EXPECT(omp_target_memset_async(on0 + 1, 0, sizeof(int), 0, 1, &order) == on0 + 1);
#pragma omp target is_device_ptr(on0) device(0) map(from : result) depend(inout : late) nowait
    result = on0[0] + on0[1] + on0[2];
  }
  EXPECT(result == 44);

  omp_alloctrait_t aligned = {omp_atk_alignment, 256};
  omp_allocator_handle_t allocator = omp_init_allocator(omp_default_mem_space, 1, &aligned);
  void *memory = omp_alloc(8, allocator);
  EXPECT(memory != NULL && (size_t)memory % 256 == 0);

  omp_interop_t interop = omp_interop_none;
  int status = 1;
#pragma omp interop init(targetsync : interop) device(1)
  EXPECT(omp_get_interop_int(interop, omp_ipr_fr_id, &status) == omp_ifr_opencl && status == 0);
  EXPECT(omp_get_interop_int(interop, omp_ipr_device_num, NULL) == 1);
  EXPECT(!omp_get_interop_ptr(interop, omp_ipr_fr_name, &status) && status == omp_irc_type_str);
  cl_device_id id = NULL;
  EXPECT(clGetCommandQueueInfo(omp_get_interop_ptr(interop, omp_ipr_targetsync, NULL),
                               CL_QUEUE_DEVICE, sizeof id, &id, NULL) == CL_SUCCESS);
  EXPECT(id == omp_get_interop_ptr(interop, omp_ipr_device, NULL));
#pragma omp interop destroy(interop)
  EXPECT(interop == omp_interop_none);
}
