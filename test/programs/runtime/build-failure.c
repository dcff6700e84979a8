// RUN: %aclang %offload %s -o %t && rm -rf %t.cache
// DEFINE: %{broken} = env POCL_EXTRA_BUILD_FLAGS=-bad-flag ACLANG_DEVICE=Portable ACLANG_CACHE_DIR=%t.cache
// RUN: %{broken} ACLANG_PROFILE=%t.json %t 2> %t.log
// RUN: cat %t.log %t.json | FileCheck %s --check-prefixes=CHECK,HOST --implicit-check-not=warning
// RUN: not %{broken} OMP_TARGET_OFFLOAD=mandatory %t 2>&1 | FileCheck %s
// When the driver cannot build a kernel, the host stands in, and works on the device's data.
#include "check.h"

int main(void) {
  int values[4] = {1, 2, 3, 4};
#pragma omp target data map(tofrom : values)
  {
    values[0] = -1;
    for (int round = 0; round < 2; round++) {
      // CHECK: build-failure.c:[[@LINE+1]]: {{warning|error}}: {{.*}} could not build
#pragma omp target teams distribute parallel for
      for (int i = 0; i < 4; i++)
        values[i] *= 10;
    }
    EXPECT(values[0] == -1 && values[1] == 2);
#pragma omp target update from(values[1 : 1])
    EXPECT(values[1] == 200);
  }
  EXPECT(values[0] == 100 && values[3] == 400);
}
// CHECK: -bad-flag
// HOST: "kernel_launches": 0,
// HOST-NEXT: "host_fallbacks": 2,
