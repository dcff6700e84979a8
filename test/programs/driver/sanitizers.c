// DEFINE: %{in} = %S/Inputs/linked
// DEFINE: %{build} = %aclang %offload -g --offload-arch=cpu --kernel-formats=source %s %{in}/regions.c \
// DEFINE:   %{in}/shapes.c %{in}/multiply.c %{in}/device-only.c -o %t
// DEFINE: %{pocl} = env OCL_ICD_VENDORS=pocl.icd
// RUN: %{build} -fsanitize=address,undefined -fno-sanitize-recover=all && %{pocl} %on-device %t
// RUN: %{pocl} not %t overrun 2>&1 | FileCheck %s
// RUN: %{build} -fsanitize=thread && %{pocl} %on-device %t
// The host's sanitizers find nothing in a right program, and still find a fault. Only PoCL is
// loaded, since they refuse Intel's driver for GPUs.
#include <stdlib.h>

void checkRegions(void);

int main(int argc, char **argv) {
  checkRegions();
  int *values = malloc(4 * sizeof(int));
  // CHECK: heap-buffer-overflow
  values[2 + argc] = 0;
  free(values);
}
