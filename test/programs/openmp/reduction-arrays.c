// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Arrays, sections and single elements are reduced element by element.
#include "check.h"

enum { N = 1200 };

int main(int argc, char **argv) {
  int counts[6] = {1, 1, 1, 1, 1, 1};
  double peaks[2][3] = {{-9, -9, 5000}, {-9, -9, -9}};
#pragma omp target teams distribute parallel for reduction(+ : counts) reduction(max : peaks)
  for (int i = 0; i < N; i++) {
    counts[i % 6]++;
    if (i > peaks[i % 2][i % 3])
      peaks[i % 2][i % 3] = i;
  }
  for (int k = 0; k < 6; k++)
    EXPECT(counts[k] == 201);
  EXPECT(peaks[0][0] == N - 6 && peaks[0][2] == 5000 && peaks[1][2] == N - 1);

  int length = 299 + argc;
  long *bins = calloc(length + 4, sizeof *bins);
#pragma omp target teams distribute parallel for map(bins[2 : length])                             \
    reduction(+ : bins[2 : length])
  for (int i = 0; i < N; i++)
    bins[2 + i % length] += 3;
  for (int k = 0; k < length + 4; k++)
    EXPECT(bins[k] == (k >= 2 && k < length + 2 ? 12 : 0));
  free(bins);

  float variable[length];
  for (int k = 0; k < length; k++)
    variable[k] = k;
#pragma omp target map(variable, counts)
#pragma omp parallel for reduction(+ : variable, counts[4])
  for (int i = 0; i < N; i++) {
    variable[i % length] += 0.5f;
    counts[4]++;
  }
  for (int k = 0; k < length; k++)
    EXPECT(variable[k] == k + 2);
  EXPECT(counts[3] == 201 && counts[4] == 201 + N && counts[5] == 201);
}
