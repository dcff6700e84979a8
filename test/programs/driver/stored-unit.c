// REQUIRES: x86_64
// RUN: %aclang %offload %s %S/Inputs/image-v2.o -o %t && %on-device %t
// An object with an image of format 2 and a unit of format 1 calls this file, and is called by it.
#include "check.h"

struct Range {
  int low, high;
};

int clamp(const struct Range *range, int x);
void setOffset(int value);
long weighedSum(int n);

int weight(int i) { return 2 * i; }
#pragma omp declare target to(weight)

int main(void) {
  EXPECT(weighedSum(100) == 9900 + 300);
  setOffset(5);
  int inside = 0, above = 0;
#pragma omp target map(inside, above)
  {
    struct Range range = {0, 10};
    inside = clamp(&range, 2);
    above = clamp(&range, 6);
  }
  EXPECT(inside == 7 && above == 10);
}
