// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload --offload-arch=cpu -Rpass=offload %s %t.o -lm -o %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=vectorized
// RUN: %on-device %t
// Loops that have no model run in vector lanes on their directive's word.
#include "Inputs/compare.h"

#include <math.h>

// Enough exact arithmetic for vectors to pay.
#define WORK(x) (sqrtf(fabsf(x) * fabsf(x)) / 2 + (x) / 4 + (x) / 8 + (x) / 16)

static void rowsAndColumns(int n, int m, int p) {
  float *a = ARRAY(float, n *(m + 3)), *b = ARRAY(float, n *(m + 3));
  float sum = 0;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'k'
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int k = 0; k < n * m; k++) {
    int row = k / m, column = k % m;
    b[row * (m + 3) + column] = a[row * (m + 3) + column + 1] + a[(k + p) % m];
    sum += a[row];
  }
  result(sum);
}

// The sum passes zero in the middle of a vector if p is negative.
static void wrappingIndex(int n, int m, int p) {
  float *a = ARRAY(float, 256), *b = ARRAY(float, n *m);
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'k_column'
#pragma omp target teams distribute parallel for
  for (unsigned k = 0; k < n * m; k++)
    b[k / m * m + k % m] = WORK(a[(unsigned char)(k + p)]);
}

// Lanes that are masked off hold addresses far outside the arrays, and divisors of zero.
static void guardedAccesses(int n, int m, int p) {
  int *a = ARRAY(int, n), *c = ARRAY(int, 2 * n);
  float *b = ARRAY(float, n), *nothing = NULL;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'i'
#pragma omp target teams distribute parallel for is_device_ptr(nothing)
  for (long i = 0; i < n; i++) {
    float x = WORK((float)a[i]) + WORK((float)i) + WORK((float)(i + 1));
    long at = a[i] > 0 ? i : 1L << 40;
    if (a[i] == 9)
      x += *nothing + nothing[i];
    if (a[i] <= 0 && (a[i] < -9 ? nothing[3] : 1))
      continue;
    b[at] = x;
    c[2 * i + (a[i] & 1)] = 12 / a[i];
  }
}

static int stepsToSettle(float x, int most) {
  for (int step = 0; step < most; step++) {
    if (x < 1)
      return step;
    if (x == 8)
      break;
    x = floorf(WORK(x) / 2);
  }
  return -1;
}

static void lanesLeaveLoopsApart(int n, int m, int p) {
  int *a = ARRAY(int, n), *b = ARRAY(int, n *n);
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'i'
#pragma omp target teams distribute parallel for num_teams(1) thread_limit(m + 1)
  for (int i = 0; i < n; i++) {
    int total = 0;
    for (int k = a[i]; k < 3; k++)
      total += stepsToSettle(i * (k + 4), m);
    b[i * i] = total;
  }
}

static void privateArrays(int n, int m, int p) {
  float *a = ARRAY(float, n), *b = ARRAY(float, n *n);
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'i'
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    float terms[5];
    for (int k = 0; k < 5; k++)
      terms[k] = WORK(a[i] + k);
    if (a[i] > 0)
      terms[m % 5] = 7;
    b[i * i] = terms[(m + 1) % 5] + terms[m % 5];
  }
}

// The lane that skips every pair holds an address far outside the array.
static void pairs(int n, int m, int p) {
  float *a = ARRAY(float, 2 * n), *b = ARRAY(float, n *n);
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'i'
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    long own = i == 5 ? 1L << 40 : 2 * i;
    float force = 0;
    for (int j = 0; j < n; j++) {
      if (j <= i || i == 5)
        continue;
      force += WORK(a[2 * j] - a[own + (i & 1)]);
    }
    b[i * i] = force;
  }
}

static void scaleBlock(const float *from, float *to, int m) {
  float held[20];
#pragma omp simd
  for (int l = 0; l < 20; l++)
    held[l] = WORK(from[l]);
#pragma omp simd
  for (int lane = 0; lane < 20; lane++)
    to[lane] = held[lane] * m;
}

static void simdInCallee(int n, int m, int p) {
  float *a = ARRAY(float, 20 * n), *b = ARRAY(float, 20 * n);
  int *count = ARRAY(int, 1);
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'l', 'lane'
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; i++) {
    scaleBlock(a + 20 * i, b + 20 * i, m);
#pragma omp atomic
    ++*count;
  }
}

// None of these promises anything, and each iteration needs the one before it.
static void keptInOrder(int n, int m, int p) {
  float *a = ARRAY(float, n *m + 1), *b = ARRAY(float, n *m + 1);
  int *next = ARRAY(int, 1);
  int one = n >= 0;
  // CHECK: :[[@LINE+1]]:{{.*}} vectorized along 'i'
#pragma omp target parallel for num_threads(one)
  for (int i = 0; i < n * m; i++)
    a[i / m * m + i % m + 1] = a[i] + 1;
#pragma omp target teams distribute
  for (int row = 0; row < n; row++) {
#pragma omp parallel for if (!one)
    for (int i = row * m; i < row * m + m - 1; i++)
      b[i + (*next < 9)] = b[i] + 1;
  }
}

// Lanes would share one copy of the counts.
static void arrayReduction(int n, int m, int p) {
  int *a = ARRAY(int, n);
  float most[8] = {0};
#pragma omp target teams distribute parallel for reduction(max : most[0 : 8])
  for (int i = 0; i < n; i++) {
    float seen = most[a[i] + 3], x = WORK((float)(i % 7)) + WORK((float)a[i]);
    most[3 + a[i]] = fmaxf(seen, x);
  }
  result(most[1] + most[6]);
}

NESTS(NEST(rowsAndColumns), NEST(wrappingIndex), NEST(guardedAccesses), NEST(lanesLeaveLoopsApart),
      NEST(privateArrays), NEST(pairs), NEST(simdInCallee), NEST(keptInOrder),
      NEST(arrayReduction));
SIZES({0, 0, 0}, {1, 1, 0}, {3, 5, 2}, {7, 33, -5}, {531, 19, -21}, {300, 70, 3});
