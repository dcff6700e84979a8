// RUN: %aclangxx -O2 %openacc --emit=mic %s -o %t.cpp
// RUN: %aclangxx -O2 %mic %t.cpp -o %t && %on-device %t
#include "check.h"

static void twoSectionsAtOnce(double *a) {
#pragma acc data copy(a[0 : 10])
#pragma acc data copy(a[20 : 10])
  {
#pragma acc parallel loop present(a[0 : 10])
    for (int i = 0; i < 10; i++)
      a[i] += 1;
#pragma acc parallel loop present(a[20 : 10])
    for (int i = 20; i < 30; i++)
      a[i] += 2;
  }
}

static void privateReference(double *a, double &scratch) {
#pragma acc parallel loop private(scratch) copy(a[0 : 30])
  for (int i = 0; i < 30; i++) {
    scratch = a[i];
    a[i] = 2 * scratch;
  }
}

int main() {
  double a[30] = {};
  double scratch = 0;
  twoSectionsAtOnce(a);
  privateReference(a, scratch);
  EXPECT(a[9] == 2 && a[10] == 0 && a[20] == 4 && scratch == 0);
}
