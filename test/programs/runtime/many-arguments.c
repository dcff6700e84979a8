// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload --offload-arch=cpu --emit=opencl %s -o - | FileCheck %s
// Numbers of every type reach a kernel whole: in packs, or singly if the packs would be too large.
// CHECK-DAG: kernel void packed_{{.*}}(global uchar *
// CHECK-DAG: = as_float((uint)numbers
#include "check.h"

#define FOUR(M, x) M(x##0) M(x##1) M(x##2) M(x##3)
#define SIXTEEN(M, x) FOUR(M, x##0) FOUR(M, x##1) FOUR(M, x##2) FOUR(M, x##3)
#define SIXTY_FOUR(M, x) SIXTEEN(M, x##0) SIXTEEN(M, x##1) SIXTEEN(M, x##2) SIXTEEN(M, x##3)
#define DECLARE(x) float x = next++;
#define MIX(x) sum = (sum * 3 + (long)x) % 1000003;

enum { N = 50 };
static volatile int next = 1;

static void packed(void) {
  signed char small = -next;
  unsigned short medium = 65000 + next;
  _Bool flag = next;
  long large = -(1L << 40) * next;
  double exact = 0x1.0000000000001p0 * next;
  SIXTEEN(DECLARE, f)
  long out[N + 8];
  double copies[N];
#pragma omp target teams distribute parallel for map(from : out[8 : N], copies)
  for (int i = 0; i < N; i++) {
    long sum = i;
    SIXTEEN(MIX, f)
    out[i + 8] = sum + small + medium + flag + large;
    copies[i] = exact;
  }
  for (int i = 0; i < N; i++) {
    long sum = i;
    SIXTEEN(MIX, f)
    EXPECT(out[i + 8] == sum + small + medium + flag + large && copies[i] == exact);
  }
}

static void single(void) {
  SIXTY_FOUR(DECLARE, f)
  SIXTY_FOUR(DECLARE, g)
  long out[N];
#pragma omp target teams distribute parallel for map(from : out)
  for (int i = 0; i < N; i++) {
    long sum = i;
    SIXTY_FOUR(MIX, f)
    SIXTY_FOUR(MIX, g)
    out[i] = sum;
  }
  for (int i = 0; i < N; i++) {
    long sum = i;
    SIXTY_FOUR(MIX, f)
    SIXTY_FOUR(MIX, g)
    EXPECT(out[i] == sum);
  }
}

int main(void) {
  packed();
  single();
}
