// RUN: %aclang -O2 %offload --offload-arch=cpu %s -lm -o %t && %on-device %t
// The math functions that kernels may bring along stay within OpenCL's limits, in lanes and alone.
#include "check.h"

#include <float.h>
#include <math.h>

enum { N = 40000, Functions = 6, MostUlps = 4 };
static double x[N], y[N], results[2][Functions][N];
static float singles[2][Functions][N];

#define COMPUTE(form, i)                                                                           \
  do {                                                                                             \
    double a = x[i], b = y[i];                                                                     \
    float c = a, d = b;                                                                            \
    results[form][0][i] = exp(b), singles[form][0][i] = expf(d);                                   \
    results[form][1][i] = log(a), singles[form][1][i] = logf(c);                                   \
    results[form][2][i] = sin(a), singles[form][2][i] = sinf(c);                                   \
    results[form][3][i] = cos(a), singles[form][3][i] = cosf(c);                                   \
    results[form][4][i] = pow(a, b), singles[form][4][i] = powf(c, d);                             \
    results[form][5][i] = pow(a, 2), singles[form][5][i] = powf(c, 2);                             \
  } while (0)

static long double exact(int function, long double a, long double b) {
  long double all[] = {expl(b), logl(a), sinl(a), cosl(a), powl(a, b), a * a};
  return all[function];
}

static int isClose(double value, double rounded, long double wanted, double ulp) {
  if (isnan(rounded) || isinf(rounded) || wanted == 0)
    return isnan(rounded) ? isnan(value) : value == rounded && !signbit(value) == !signbit(rounded);
  return fabsl(value - wanted) <= MostUlps * ulp;
}

int main(void) {
  const double special[] = {0,       -0.0, 1,    -1,     2,        -3,        0.5, 1e-310,
                            DBL_MAX, 710,  -745, 0x1p53, INFINITY, -INFINITY, NAN};
  int specials = sizeof special / sizeof *special, powers = 2000;
  for (int i = 0; i < N; i++) {
    double u = drand48(), v = 2 * drand48() - 1;
    const double bases[] = {1 + (u - 0.5) / 999, 0.5 + u, exp(600 * u - 300),
                            M_PI_2 * (int)(1e5 * u), -9 * u};
    x[i] = bases[i / (N / 5)];
    y[i] = x[i] < 0 ? rint(40 * v) : 690 * v / (i % 2 ? fabs(log(x[i])) + 1e-9 : 300);
    if (i < powers)
      x[i] = i % 41 - 20, y[i] = i / 41 % 13;
    else if (i - powers < specials * specials)
      x[i] = special[(i - powers) % specials], y[i] = special[(i - powers) / specials];
  }
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++)
    COMPUTE(0, i);
#pragma omp target
  for (int i = 0; i < N; i++)
    COMPUTE(1, i);

  for (int i = 0; i < N; i++)
    for (int f = 0; f < Functions; f++) {
      long double wide = exact(f, x[i], y[i]), narrow = exact(f, (float)x[i], (float)y[i]);
      double size = fabsl(wide);
      float singleSize = fabsl(narrow);
      for (int form = 0; form < 2; form++) {
        EXPECT(isClose(results[form][f][i], wide, wide, size - nextafter(size, -1)));
        EXPECT(isClose(singles[form][f][i], (float)narrow, narrow,
                       singleSize - nextafterf(singleSize, -1)));
        // Programs count on whole powers of whole numbers.
        EXPECT(f != 4 || i >= powers || results[form][f][i] == wide);
      }
    }
}
