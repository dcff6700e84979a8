// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Device globals keep their first values, whatever shape their initializers have.
#include "check.h"

#pragma omp begin declare target
static struct { unsigned low : 5; int high : 9; long wide; } bits = {1, -2, 3};
union { char narrow; long wide; } either = {4};
double table[1000] = {5, 6};
volatile struct __attribute__((packed)) { char first[3]; short across; int also; } packed = {{0}, -300, 70000};
#pragma omp end declare target

static int later[1000] = {7};
#pragma omp declare target to(later)

int main(void) {
  long sum = 0;
#pragma omp target map(sum)
  {
    sum = (int)bits.low++ + bits.high + bits.wide + either.narrow++ + table[1]++ + table[999] + later[0]++;
    packed.across -= 1;
    sum += packed.across + packed.also++;
  }
  EXPECT(sum == 19 - 301 + 70000);
}
