// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// The host's assembly means nothing to a device.

void work(void) {
#pragma omp target
  {
    // CHECK: inline-assembly.c:[[#@LINE+1]]:[[#]]: error: inline assembly
    __asm__ volatile("nop");
  }
}
