// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// 'lastprivate' and 'linear' hand back what the last iteration leaves.
#include "check.h"

enum { N = 301 };

int main(int argc, char **argv) {
  int n = N - 1 + argc, i = -1, last = -1, pair[2] = {0}, out[2 * N + 5] = {0};
  struct {
    float x;
  } box = {0};
#pragma omp target teams distribute parallel for lastprivate(i, last, pair, box) map(i, last)
  for (i = 1; i < n; i += 7) {
    last = 2 * i;
    pair[0] = i, pair[1] = -i;
    box.x = i;
  }
  EXPECT(i == 302 && last == 590 && pair[0] == 295 && pair[1] == -295 && box.x == 295);

  int seed = 5;
#pragma omp target map(seed)
#pragma omp parallel for firstprivate(seed) lastprivate(seed)
  for (int k = 0; k < n; k++) {
    out[k] = seed;
    if (k == n - 1)
      seed += k;
  }
  EXPECT(seed == 305 && out[0] == 5 && out[N - 1] == 5);

  int position = 3;
#pragma omp target map(position)
#pragma omp parallel for linear(position : 2)
  for (int k = n; k > 0; k--) {
    out[position] = k;
    position += 2;
  }
  EXPECT(position == 3 + 2 * N && out[3] == N && out[2 * N + 1] == 1);

#pragma omp target map(i, last)
  {
    int *cursor = out;
#pragma omp simd linear(cursor)
    for (i = 0; i < n; i++)
      *cursor++ = i;
    last = cursor - out;
  }
  EXPECT(i == N && last == N && out[N - 1] == N - 1);

#pragma omp target teams distribute
  for (int row = 0; row < 9; row++) {
    int found;
#pragma omp parallel for lastprivate(found)
    for (int k = 0; k <= row; k++)
      found = 10 * row + k;
    out[row] = found;
  }
  for (int row = 0; row < 9; row++)
    EXPECT(out[row] == 11 * row);
}
