// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// A reduction variable that the loop only assigns to keeps that value.
#include "check.h"

int main(void) {
  int found = 0, all = 1, last = -1, inRegion = 0, inLanes = 0;
#pragma omp target teams distribute parallel for reduction(|| : found) reduction(&& : all) reduction(max : last)
  for (int i = 0; i < 1000; i++) {
    if (i == 77)
      found = 1;
    if (i == 501)
      all = 0;
    last = i;
  }
#pragma omp target map(inRegion)
#pragma omp parallel reduction(| : inRegion)
#pragma omp for
  for (int i = 0; i < 100; i++)
    if (i == 9)
      inRegion = 4;
#pragma omp target map(inLanes)
#pragma omp simd reduction(|| : inLanes)
  for (int i = 0; i < 100; i++)
    if (i == 9)
      inLanes = 1;
  EXPECT(found == 1 && all == 0 && last == 999);
  EXPECT(inRegion == 4 && inLanes == 1);
}
