// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Functions of the file take pointers to any kind of memory, and pass structs by value.
#include "check.h"

enum { N = 64 };
typedef struct {
  float x, y;
  int tags[2];
} Point;

static const int primes[4] = {2, 3, 5, 7};

static int sum(const int *values, int count) {
  int total = 0;
  while (count-- > 0)
    total += *values++;
  return total;
}

static void swap(int *a, int *b) {
  int kept = *a;
  *a = *b;
  *b = kept;
}

static int *larger(int *a, int *b) { return *a > *b ? a : b; }

static Point moved(Point p, float by) {
  p.x += by;
  p.tags[1]++;
  return p;
}

static int firstDivisor(int n) {
  static const char candidates[] = {2, 3, 5};
  for (int k = 0; k < 3; k++)
    if (n % candidates[k] == 0)
      return candidates[k];
  return -1;
}

int definedLater(char narrow);

#define TEN(code) code code code code code code code code code code
/// Too large to inline, and called with each kind of pointer.
static unsigned scramble(const int *values, Point p) {
  unsigned state = p.tags[0];
  TEN(TEN(state = state * 31 + values[state % 4];) if (state % 7 == 0) return state;)
  return state + sum(values, 4);
}

static void work(int i, int *mapped, unsigned *out) {
  int local[4] = {i, 1, 2, 3};
  swap(&local[1], &mapped[1]);
  *larger(&mapped[0], &mapped[1]) += 100;
  Point p = {1, 2, {i, 4}}, q = moved(moved(p, 1), 0.5f);
  out[0] = sum(local, 4) + sum(mapped, 4) + sum(primes, 4);
  out[1] = 2 * q.x + q.tags[1] + p.tags[1] + moved(p, 3).tags[0];
  out[2] = firstDivisor(i) + definedLater(i * 9);
  out[3] = scramble(local, p) ^ scramble(mapped, q) ^ scramble(primes, p);
}

int main(void) {
  int data[N][4];
  unsigned out[N][4];
  for (int i = 0; i < 4 * N; i++)
    data[i / 4][i % 4] = i % 11;
#pragma omp target teams distribute parallel for map(to : data) map(from : out)
  for (int i = 0; i < N; i++)
    work(i, data[i], out[i]);
  for (int i = 0; i < N; i++) {
    unsigned expected[4];
    work(i, data[i], expected);
    for (int k = 0; k < 4; k++)
      EXPECT(out[i][k] == expected[k]);
  }
}

int definedLater(char narrow) { return narrow / 2; }
