// RUN: %aclang -O2 -ffp-contract=off %offload %s -o %t -lm && %on-device %t
// Complex arithmetic and <complex.h> agree with the host, also for infinities.
#include "check.h"

#include <complex.h>
#include <math.h>

enum { cases = 6, results = 28 };

static const double complex rotation = 0.6 + 0.8 * I;

static void compute(double complex a, double complex b, double complex *out) {
  float complex narrow = a;
  *out++ = a * b;
  *out++ = a / b;
  *out++ = 2.0 / b - a * 3 + (1 - b);
  *out++ = -a + conj(b) * rotation;
  *out++ = cabs(a) + carg(b) * I;
  *out++ = (a == b) + (a != 1.0) * 2 + !b * 4 + creal(a) * cimag(b);
  narrow *= narrow;
  narrow += 1;
  *out++ = narrow / (float complex)b;
  __imag__ a += 1;
  a++;
  *out++ = a;
  *out++ = cexp(b), *out++ = clog(b), *out++ = csqrt(b), *out++ = cpow(a, b);
  *out++ = csin(b), *out++ = ccos(b), *out++ = ctan(b);
  *out++ = csinh(b), *out++ = ccosh(b), *out++ = ctanh(b);
  *out++ = casin(b), *out++ = cacos(b), *out++ = catan(b);
  *out++ = casinh(b), *out++ = cacosh(b), *out++ = catanh(b);
  *out++ = cproj(b), *out++ = csqrtf(b), *out++ = cexpf(b), *out++ = cabsf(narrow);
}

int main(void) {
  double complex b[cases] = {1.5 + 2 * I, -3 + 0.25 * I, -0.5 - 4 * I, 0.125 - 0.75 * I, -2, 0.5 * I};
  double complex device[cases][results];
  double complex sum = 1, product = 1;
#pragma omp target teams distribute parallel for map(from : device) reduction(+ : sum) reduction(* : product)
  for (int i = 0; i < cases; ++i) {
    compute(b[(i + 1) % cases], b[i], device[i]);
    sum += b[i];
    product *= b[i];
  }
  for (int i = 0; i < cases; ++i) {
    double complex host[results];
    compute(b[(i + 1) % cases], b[i], host);
    for (int r = 0; r < results; ++r) {
      double tolerance = r == 6 || r >= 25 ? 1e-5 : 1e-13;
      EXPECT(cabs(device[i][r] - host[r]) <= tolerance * cabs(host[r]));
    }
  }
  EXPECT(sum == -2.875 - 2 * I);
  EXPECT(cabs(product - b[0] * b[1] * b[2] * b[3] * b[4] * b[5]) < 1e-12);

  double complex infinite = __builtin_complex((double)INFINITY, (double)NAN), zero = 0, huge = 1e300 + 1e300 * I, edge[4];
#pragma omp target map(from : edge)
  {
    edge[0] = infinite * b[0];
    edge[1] = b[0] / zero;
    edge[2] = b[0] / infinite;
    edge[3] = huge / huge;
  }
  EXPECT(isinf(cabs(edge[0])) && isinf(cabs(edge[1])) && edge[2] == 0 && edge[3] == 1);
}
