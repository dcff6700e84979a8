// DEFINE: %{cc} = %aclang %offload --offload-arch=cpu -Wno-source-uses-openmp
// RUN: %{cc} -include %S/Inputs/where.h %s -o %t && %on-device %t
// RUN: %{cc} -x c-header %S/Inputs/where.h -o %t.pch
// RUN: %{cc} -include-pch %t.pch %s -o %t && %on-device %t
// Device code is spir64 and not the host's architecture, also where a precompiled header chose.
#include "check.h"

int main(void) {
  int there = 0, threads = 0;
#pragma omp target map(there, threads)
  {
    there = where();
#pragma omp metadirective when(device = {arch(spirv64)} : parallel num_threads(2) reduction(+ : threads))
    threads++;
  }
  EXPECT(where() == 1110 && there == 1 && threads == 2);
}
