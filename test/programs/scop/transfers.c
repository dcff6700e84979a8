// A scop needs no clauses: its arrays go by their subscripts, and its scalars keep their last values.
// RUN: %aclang -O2 -fscop -I %checkout/test/support %s -o %t -lm && %on-device --tuned %t
// RUN: %aclang -O0 -fscop -I %checkout/test/support %s -o %t -lm && %on-device %t
// RUN: %aclangxx -O2 -fscop -I %checkout/test/support -x c++ %s -o %t && %on-device --tuned %t
#include "check.h"

#include <math.h>

enum { N = 67, M = 45 };
static double grid[N][M], weights[M];

static double larger(double a, double b) { return a > b ? a : b; }

static double scale(int n, int m, const double *in, double *out, int *counters) {
  double factor = 0, sum = 0, last = -1;
  int i, j = -1;
#pragma scop
  factor = sqrt(4.0 * weights[1]);
  for (i = 1; i < n - 1; i++)
    for (j = 0; j < m; j++) {
      last = larger(in[i * m + j], 100) * factor;
      out[i * m + j] = last + weights[j];
      grid[i][j] += 1;
    }
  for (int k = 0; k < m; k++)
    sum += 1 / (weights[k] + 3);
#pragma endscop
  counters[0] = i;
  counters[1] = j;
  counters[2] = (int)last;
  return sum;
}

int main(void) {
  static double in[N * M], out[N * M];
  double sum = 0;
  for (int j = 0; j < M; j++)
    sum += 1 / ((weights[j] = j) + 3);
  for (int i = 0; i < N * M; i++)
    in[i] = i, out[i] = -1;
  int counters[3];
  // The sum keeps its order, and so its last bit.
  EXPECT(scale(N, M, in, out, counters) == sum);
  EXPECT(counters[0] == N - 1 && counters[1] == M && counters[2] == 2 * ((N - 1) * M - 1));
  for (int i = 0; i < N; i++)
    for (int j = 0; j < M; j++) {
      int isInside = i > 0 && i < N - 1;
      EXPECT(out[i * M + j] == (isInside ? 2 * larger(i * M + j, 100) + j : -1));
      EXPECT(grid[i][j] == isInside);
    }
  scale(2, M, NULL, NULL, counters);
  EXPECT(counters[0] == 1 && counters[1] == -1 && counters[2] == -1);
}
