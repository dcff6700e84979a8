// RUN: %aclang -O2 %offload %s -o %t -lm && %on-device %t
// The functions and macros of <math.h> agree with the host's, in both precisions.
#include "check.h"
#include <math.h>

enum { N = 4, Results = 64 };

#define ALL(T, f, out)                                                                             \
  {                                                                                                \
    T x = input, whole, *r = out;                                                                  \
    int power;                                                                                     \
    *r++ = sqrt##f(x), *r++ = cbrt##f(-x), *r++ = pow##f(x, 3), *r++ = hypot##f(x, 2);             \
    *r++ = exp##f(x), *r++ = exp2##f(x), *r++ = expm1##f(x), *r++ = erf##f(x);                     \
    *r++ = log##f(x), *r++ = log2##f(x), *r++ = log10##f(x), *r++ = log1p##f(x);                   \
    *r++ = sin##f(x), *r++ = cos##f(x), *r++ = tan##f(x), *r++ = tanh##f(x);                       \
    *r++ = asin##f(x / 4), *r++ = acos##f(x / 4), *r++ = atan2##f(x, -1);                          \
    *r++ = floor##f(-x), *r++ = ceil##f(x), *r++ = round##f(x), *r++ = rint##f(x);                 \
    *r++ = trunc##f(-x), *r++ = lround##f(-x), *r++ = fabs##f(-x), *r++ = fmod##f(-x, 2);          \
    *r++ = fmin##f(x, 1), *r++ = fmax##f(x, NAN), *r++ = fma##f(x, x, 1);                          \
    *r++ = copysign##f(x, -0.0), *r++ = ldexp##f(x, 5), *r++ = tgamma##f(x);                       \
    *r++ = frexp##f(x, &power), *r++ = power, *r++ = modf##f(x, &whole), *r++ = whole;             \
    *r++ = remquo##f(x, 0.75, &power), *r++ = power & 7;                                           \
    *r++ = !!isnan(sqrt##f(1 - x)), *r++ = !!isinf(x * INFINITY), *r++ = !!signbit(1 - x);         \
    *r++ = !!isfinite(x), *r++ = fpclassify(x - x) == FP_ZERO, *r++ = x < HUGE_VAL;                \
    *r++ = M_PI * x, *r++ = abs((int)-x), *r++ = labs((long)-x);                                   \
  }

static void evaluate(double input, double *wide, float *narrow) {
  ALL(double, , wide)
  ALL(float, f, narrow)
}

int main(void) {
  double wide[N][Results] = {0};
  float narrow[N][Results] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++)
    evaluate(i + 0.5, wide[i], narrow[i]);
  for (int i = 0; i < N; i++) {
    double hostWide[Results] = {0};
    float hostNarrow[Results] = {0};
    evaluate(i + 0.5, hostWide, hostNarrow);
    for (int k = 0; k < Results; k++) {
      EXPECT(fabs(wide[i][k] - hostWide[k]) <= 1e-13 * fabs(hostWide[k]));
      EXPECT(fabs(narrow[i][k] - hostNarrow[k]) <= 1e-5 * fabs(hostNarrow[k]));
    }
  }
}
