// RUN: %aclangxx -O2 %openacc -Wall -Wno-vla-cxx-extension -Werror %s -o %t
// RUN: %on-device %t
// RUN: %t aliased 2>&1 | FileCheck %s
// A scalar that `kernels` shares with the host has one value, however the program reaches it.
#include "check.h"

static int one[4] = {1, 1, 1, 1};

[[gnu::noinline]] static void raiseError() { throw 1; }

static int inHandler() {
  int last = 0;
  try {
#pragma acc kernels
    last = one[0] + 4;
    raiseError();
  } catch (int) {
    return last;
  }
  return -1;
}

static size_t asLength() {
  int length = 1;
#pragma acc kernels
  length = one[0] + 6;
  char room[length][2];
  return sizeof room;
}

static int cleaned;
static void clean(const int *value) { cleaned = *value; }

static void byCleanup() {
  [[gnu::cleanup(clean)]] int value = 0;
#pragma acc kernels
  value = one[0] + 2;
}

static int pastPrivateCopies() {
  int t = 0, out[4];
#pragma acc kernels
  t = one[0] + 8;
#pragma acc parallel private(t) num_gangs(1)
  {
    t = 2;
    out[0] = t;
  }
#pragma acc kernels loop
  for (t = 1; t < 4; t++)
    out[t] = t;
  return t + out[0];
}

static void scale(int *a, const int &factor, int n) {
  // CHECK: .cpp:[[@LINE+1]]: warning: {{.*}} may change 'factor' through 'a'{{.*}} on the host
#pragma acc kernels copy(a[0 : 5])
  for (int i = 0; i < n; i++)
    a[i] *= factor;
}

int main(int argc, char **) {
  EXPECT(inHandler() == 5);
  EXPECT(asLength() == 14);
  byCleanup();
  EXPECT(cleaned == 3);
  EXPECT(pastPrivateCopies() == 11);
  int a[5] = {2, 2, 2, 2, 3};
  scale(a, a[argc > 1 ? 0 : 4], 4);
  EXPECT(argc > 1 ? a[0] == 4 && a[3] == 8 : a[0] == 6 && a[3] == 6);
}
