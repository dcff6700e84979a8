// RUN: %aclang -O2 %openacc -Werror %s -o %t && %on-device %t
// RUN: %aclangxx -O2 %openacc -Werror -x c++ %s -o %t && %on-device %t
// RUN: not %aclang %openacc -DSEVERAL -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=SEVERAL
// RUN: not %aclang %openacc -DNUMBER -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=NUMBER
// One `bind` holds for a function, whichever of its directives has it.
#include "check.h"

#pragma acc routine seq
int onDevice(int x) { return x + 1; }

#pragma acc routine bind(onDevice), seq
int onPrototype(int x);
#pragma acc routine seq
int onPrototype(int x) { return -x; }

#pragma acc routine seq
int onDefinition(int x);
#pragma acc routine seq bind("on" "Device")
int onDefinition(int x) { return -x; }

#pragma acc routine seq
int byNameLater(int x) { return -x; }
#pragma acc routine(byNameLater) seq bind(onDevice)

int byNameFirst(int x);
#pragma acc routine(byNameFirst) seq device_type(nvidia) bind(absent) device_type(*) bind(onDevice)
#pragma acc routine(byNameFirst) seq
#pragma acc routine seq
int byNameFirst(int x) { return -x; }

#pragma acc routine seq
#pragma acc routine seq bind(onDevice)
int stacked(int x) { return -x; }

#ifdef SEVERAL
#pragma acc routine(stacked) seq bind(onPrototype)
#endif
#ifdef NUMBER
// NUMBER: bound-routines.c:[[#@LINE+1]]:34: error: 'bind' takes a function's name
#pragma acc routine(stacked) seq bind(1)
#endif

int main(void) {
  int got[5];
#pragma acc serial copyout(got)
  {
    got[0] = onPrototype(0);
    got[1] = onDefinition(1);
    got[2] = byNameLater(2);
    got[3] = byNameFirst(3);
    // SEVERAL: bound-routines.c:[[#@LINE+1]]:[[#]]: error: 'stacked' must be bound to one function
    got[4] = stacked(4);
  }
  for (int i = 0; i < 5; i++)
    EXPECT(got[i] == i + 1);
  EXPECT(onPrototype(1) + onDefinition(1) + byNameLater(1) + byNameFirst(1) + stacked(1) == -5);
}
