// A loop that changes one of its scalars through a pointer stays on the host, and sees the change.
// RUN: %aclangxx -fauto-offload --emit=openmp -I %checkout/test/support %s -o %t.cpp \
// RUN:   -Minfo 2>&1 | not grep "stays on the host"
// RUN: %aclangxx -O2 %offload -w %t.cpp -o %t && %on-device %t 2>&1 | FileCheck %s
// RUN: %stock-clang --driver-mode=g++ -w %t.cpp -o %t.stock && %t.stock 2>&1 | FileCheck %s
#include "check.h"

namespace {

constexpr int N = 4;
int step;

void advance(double *a, int *counter) {
  // CHECK: the loop stays on the host: it may change 'step' through a pointer
#pragma omp parallel
  {
#pragma omp single
    *counter += 1;
#pragma omp for
    for (int i = 0; i < N; i++)
      a[i] = step;
  }
}

void grow(double *a, double *next, const double &factor) {
  // CHECK: the loop stays on the host: it may change 'factor' through a pointer
#pragma omp parallel
  for (int turn = 0; turn < 2; turn++) {
#pragma omp for
    for (int i = 0; i < N; i++)
      next[i] = a[i] * factor;
#pragma omp for
    for (int i = 0; i < N; i++)
      a[i] = next[i];
  }
}

unsigned char pixels[N];
unsigned char *image = pixels;

void paint() {
#pragma omp parallel for
  for (int i = 0; i < N; i++)
    image[i] = i;
}

} // namespace

int main() {
  paint();
  EXPECT(image[3] == 3);
  double a[N];
  double next[N];
  advance(a, &step);
  EXPECT(a[0] == 1);
  int other = 0;
  advance(a, &other);
  EXPECT(a[0] == 1 && other == 1);

  a[1] = 2;
  grow(a, next, a[1]);
  EXPECT(a[0] == 8 && a[1] == 16);
  grow(a, next, 0.5);
  EXPECT(a[0] == 2 && a[1] == 4);
}
