// RUN: rm -rf %t && mkdir %t
// RUN: not %aclang %offload -c %s -o %t/object.o
// RUN: not %aclang %offload %s -o %t/program
// RUN: not %aclang %offload --emit=opencl %s -o %t/kernels.cl
// RUN: not %aclang %offload --emit=spirv %s -o %t/kernels.spv
// RUN: ls -A %t | count 0
// A failed compilation leaves no file that a build tool could take for its result.
#include <stdio.h>

int main(void) {
#pragma omp target
  fopen("input", "r");
}
