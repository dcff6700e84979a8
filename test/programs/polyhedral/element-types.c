// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -lm -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s < %t.log
// Vector code keeps the meaning that C gives to each type and operator.
#include "Inputs/compare.h"

#include <math.h>
#include <stdbool.h>
#include <stdlib.h>

// CHECK: launch bytes_line{{[0-9]+}}_tiled
static void bytes(int n, int m, int p) {
  unsigned char *a = ARRAY(unsigned char, n), *b = ARRAY(unsigned char, n);
  signed char *c = ARRAY(signed char, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    b[i] = (a[i] * b[i] >> 3) + (a[i] << 9) + (c[i] >> 1);
    c[i] = a[i] > c[i] ? ~c[i] : -a[i];
  }
}

// CHECK: launch truthValues_line{{[0-9]+}}_tiled
static void truthValues(int n, int m, int p) {
  bool *flags = ARRAY(bool, n), *out = ARRAY(bool, n);
  double *a = ARRAY(double, n);
  int *b = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    bool positive = a[i] > 0;
    bool odd = b[i] & 1;
    out[i] = positive != flags[i];
    b[i] = positive + 2 * odd + 4 * !a[i] + 8 * (positive == odd) + 16 * (positive < odd) +
           32 * (positive ^ odd);
    a[i] = positive || flags[i];
  }
}

// CHECK: launch conversions_line{{[0-9]+}}_tiled
static void conversions(int n, int m, int p) {
  float *a = ARRAY(float, n);
  unsigned *b = ARRAY(unsigned, n);
  long *c = ARRAY(long, n);
  double *d = ARRAY(double, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    d[i] = b[i] + (double)(int)(a[i] * 0.75f);
    c[i] = c[i] / 2 + c[i] % 3 + (short)(b[i] / 3);
    a[i] = (unsigned char)i;
  }
}

// CHECK: launch math_line{{[0-9]+}}_tiled
static void math(int n, int m, int p) {
  double *a = ARRAY(double, n), *b = ARRAY(double, n);
  float *c = ARRAY(float, n);
  int *e = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    b[i] = sqrt(a[i] * a[i]) + fmax(a[i], 1) + floor(a[i] / 2) + ldexp(a[i], e[i]) +
           !!isnan(a[i] / b[i]);
    c[i] = fabsf(c[i]) + copysignf(2, c[i]);
    e[i] = abs(e[i]) - 5;
  }
}

// CHECK: launch arrayOfStructs_line{{[0-9]+}}_tiled
static void arrayOfStructs(int n, int m, int p) {
  struct Particle {
    float position[2], speed;
  } *particles = ARRAY(float, 3 * n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++)
    for (int d = 0; d < 2; d++)
      particles[i].position[d] += (d + 1) * particles[i].speed;
}

// CHECK: launch structOfPointers_line{{[0-9]+}}_tiled
static void structOfPointers(int n, int m, int p) {
  double *a = ARRAY(double, n * m), *b = ARRAY(double, n * m);
  struct Grid {
    int rows, columns;
    double *in, *out;
  } grid = {n, m, a, b};
#pragma omp target teams distribute parallel for map(to : grid, grid.in[0 : n * m],                \
                                                         grid.out[0 : n * m])
  for (int i = 0; i < grid.rows; i++)
    for (int j = 0; j < grid.columns; j++)
      grid.out[i * grid.columns + j] += grid.in[i * grid.columns + j];
}

// CHECK: launch privateArray_line{{[0-9]+}}_tiled
static void privateArray(int n, int m, int p) {
  int *a = ARRAY(int, n * m), *b = ARRAY(int, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    int counts[8];
    for (int k = 0; k < 8; k++)
      counts[k] = 0;
    for (int j = 0; j < m; j++)
      counts[a[i * m + j] + 3]++;
    b[i] = counts[i % 8];
  }
}

// CHECK: launch twoViews_line{{[0-9]+}}_tiled
static void twoViews(int n, int m, int p) {
  unsigned *a = ARRAY(unsigned, n), *b = ARRAY(unsigned, n);
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 4 * n; i++)
    ((unsigned char *)b)[i] ^= ((unsigned char *)a)[i];
}

NESTS(NEST(bytes), NEST(truthValues), NEST(conversions), NEST(math), NEST(arrayOfStructs),
      NEST(structOfPointers), NEST(privateArray), NEST(twoViews));
SIZES({0, 0}, {0, 5}, {5, 0}, {1, 1}, {2, 3}, {16, 16, 2}, {65, 63}, {530, 67, 3}, {37, 35});
