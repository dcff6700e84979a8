// RUN: %aclang -O2 %offload --offload-arch=cpu -Minfo %s -lm -o %t 2>&1 | FileCheck %s
// RUN: %on-device %t
// A huge, tiny or invalid argument in one lane does not disturb the others.
#include "check.h"

#include <float.h>
#include <math.h>

enum { N = 4096 };
static double x[N], y[N], results[3][N];

static int isClose(double value, double wanted) {
  if (!isfinite(wanted))
    return isnan(wanted) ? isnan(value) : value == wanted;
  return fabs(value - wanted) <= 1e-13 * fabs(wanted) + DBL_MIN;
}

int main(void) {
  const double special[] = {0, 1, -1, -3, 1e-3, 1e-40, 710, 1e10, 0x1p53, INFINITY, NAN};
  enum { Specials = sizeof special / sizeof *special };
  for (int i = 0; i < N; i++) {
    x[i] = lrand48() % 2 ? special[lrand48() % Specials] : 4 * drand48() - 1;
    y[i] = lrand48() % 2 ? special[lrand48() % Specials] : 4 * drand48() - 1;
  }
  // CHECK: vectorized along 'i'
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
    results[0][i] = pow(x[i], y[i]);
    results[1][i] = fmod(x[i], y[i]);
    results[2][i] = remainder(x[i], y[i]);
  }
  for (int i = 0; i < N; i++) {
    EXPECT(isClose(results[0][i], pow(x[i], y[i])));
    EXPECT(isClose(results[1][i], fmod(x[i], y[i])));
    EXPECT(isClose(results[2][i], remainder(x[i], y[i])));
  }
}
