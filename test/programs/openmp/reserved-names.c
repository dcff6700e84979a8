// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// Names that OpenCL C keeps for itself are ordinary names in C.
#include "check.h"

struct image2d_t {
  int local, uint;
};

static int dot(int constant, int private) { return constant * private; }
static int get_global_id(int read_only) { return read_only + 1; }
static int barrier(struct image2d_t sampler_t) { return sampler_t.local - sampler_t.uint; }

int main(void) {
  int global[8], kernel = 2, half = 3, float4 = 4, min = 5, M_PI_F = 6, größe = 7;
#pragma omp target teams distribute parallel for map(from : global)
  for (int uchar = 0; uchar < 8; uchar++) {
    int bool = dot(kernel, half), true = get_global_id(uchar), size_t = float4 + min;
    struct image2d_t pipe = {M_PI_F, größe};
    {
      int outer = bool, bool = outer + 1;
      if (bool > 0)
        goto generic;
      true = 0;
    }
  generic:
    global[uchar] = bool + true + size_t + barrier(pipe);
  }
  for (int i = 0; i < 8; i++)
    EXPECT(global[i] == 15 + i);
}
