// RUN: %aclang %offload -I %S/Inputs -DOFFSET=5 -D UNWANTED -UUNWANTED -include stdint.h %s -o %t
// RUN: %on-device %t
// Device code is preprocessed with the host's flags.
#include "factor.h"

#ifdef UNWANTED
#error "-U was ignored"
#endif

int main(void) {
  int32_t value = 2;
#pragma omp target map(tofrom : value)
  value = value * FACTOR + OFFSET;
  return value != 19;
}
