// RUN: %aclang %offload --offload-arch=cpu --kernel-formats=source %s -o %t && %on-device %t
// RUN: not %t apart 2>&1 | FileCheck %s
// Several sections of one array, and updates that are not contiguous.
#include "check.h"
#include <omp.h>
#include <string.h>

static int cube[4][5][6];
static struct { int tag, a[10], b[10]; } pair;

static void slices(int *p, int n) {
#pragma omp target map(to : p[0:n]) map(from : p[20:n])
  // CHECK: sections.c:[[@LINE-1]]: error: 'p[20:n]' and another section of 'p' are apart
  for (int i = 0; i < n; ++i)
    p[20 + i] = p[i] + 1;
}

static void shift(int *to, const int *from) {
#pragma omp target map(to[0:10]) map(to : from[0:10])
  to[9] = from[0] + from[9];
}

// The device's cube is all ones. Exactly the chosen elements must arrive.
#define UPDATES(section, chosen)                                                                   \
  memset(cube, 0, sizeof cube);                                                                    \
  PRAGMA(omp target update from(section));                                                         \
  for (int i = 0; i < 4; ++i)                                                                      \
    for (int j = 0; j < 5; ++j)                                                                    \
      for (int k = 0; k < 6; ++k)                                                                  \
        EXPECT(cube[i][j][k] == (chosen))
#define PRAGMA(text) _Pragma(#text)

static void updates(int two, int three, int *flat, int (*plane)[three * 2]) {
  UPDATES(flat[1:three:7], i == 0 && k == j + 1 && j < 3);
  UPDATES(flat[1:0:2], 0);
  UPDATES(cube[1:2:2], i % 2);
  UPDATES(cube[1:two:2][0:three:2][1:2:three], i % 2 && j % 2 == 0 && k % 3 == 1);
  UPDATES(cube[2][1:three][4], i == 2 && j >= 1 && j <= 3 && k == 4);
  UPDATES(cube[0:two:3][3][2:3], i % 3 == 0 && j == 3 && k >= 2 && k <= 4);
  UPDATES(cube[1:3][2][5], i >= 1 && j == 2 && k == 5);
  UPDATES(cube[0:2][1:2][0:6], i < 2 && (j == 1 || j == 2));
  UPDATES(cube[1:2:2][3], i % 2 && j == 3);
  UPDATES(cube[0:two][1:two], i < 2 && (j == 1 || j == 2));
  UPDATES(cube[1][0:two][0:three], i == 1 && j < 2 && k < 3);
  UPDATES(flat[0:2:two], i == 0 && j == 0 && (k == 0 || k == 2));
  UPDATES(cube[3][two:two][three:two], i == 3 && (j == 2 || j == 3) && (k == 3 || k == 4));
  UPDATES(cube[:4][:two][:], j < 2);
  UPDATES(cube[0:two][:][three:], i < 2 && k >= 3);
  UPDATES(plane[1:two][:], i == 0 && (j == 1 || j == 2));
  UPDATES(plane[1:2][2:two], i == 0 && (j == 1 || j == 2) && (k == 2 || k == 3));
}

static void updateLater(int *p) {
#pragma omp target update from(p[0:3:2]) nowait
}

int main(int argc, char **argv) {
  int a[40] = {1, 2, 3, [9] = 10, [14] = 15};
  if (argc > 1) {
#pragma omp target enter data map(to : a[0:3])
  }
  slices(a, 3);
  EXPECT(a[20] == 2 && a[22] == 4 && a[23] == 0);
#pragma omp target data map(to : a[0:3]) map(from : a[20:3])
  {
    EXPECT(!omp_target_is_present(&a[10], omp_get_default_device()));
    a[0] = 50;
    a[20] = 0;
    slices(a, 3);
  }
  EXPECT(a[20] == 2);
  shift(a, a + 5);
  EXPECT(a[9] == 15);

  int *flat = &cube[0][0][0];
  for (int i = 0; i < 120; ++i)
    flat[i] = 1;
#pragma omp target enter data map(to : cube)
  updates(2, 3, flat, cube[0]);
  memset(cube, 0, sizeof cube);
  updateLater(flat);
  updateLater(flat + 10);
#pragma omp taskwait
  EXPECT(flat[4] == 1 && flat[3] == 0 && flat[12] == 1 && flat[6] == 0);

#pragma omp target data map(pair)
  {
    for (int i = 0; i < 10; ++i)
      pair.tag = pair.a[i] = pair.b[i] = 1;
#pragma omp target update to(pair.a[1:3:2], pair.b[0:2:9])
  }
  EXPECT(pair.tag == 0 && pair.a[5] == 1 && pair.a[4] == 0 && pair.b[9] == 1 && pair.b[1] == 0);
}
