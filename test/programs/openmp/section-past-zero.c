// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// A section that starts past zero is indexed from the array's base.
#include "check.h"

int main(void) {
  int values[100] = {0};
  int *a = values;
#pragma omp target teams distribute parallel for map(tofrom : a[40 : 20])
  for (int i = 40; i < 60; i++)
    a[i] += i;
  for (int i = 0; i < 100; i++)
    EXPECT(values[i] == (i >= 40 && i < 60 ? i : 0));
}
