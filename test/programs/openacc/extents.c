// RUN: %aclang -O1 %openacc %s -o %t
// RUN: env ACLANG_LOG=verbose %on-device %t 2>&1 | grep ': copy ' | FileCheck %s
// A pointer in no clause moves exactly what the region touches, and only in the directions needed.
#include "check.h"

int main(void) {
  int n = 100, m = 10;
  int *a = malloc(n * sizeof(int)), *b = malloc(n * sizeof(int));
  for (int i = 0; i < n; i++)
    a[i] = i, b[i] = -1;

  // CHECK: 'a' to the device, 400 bytes
  // CHECK-NEXT: 'b' from the device, 392 bytes
#pragma acc kernels
  for (int i = 0; i < n; i++)
    if (i > 0 && i < n - 1)
      b[i] = a[i - 1] + a[i + 1];
  EXPECT(b[0] == -1 && b[1] == 2 && b[98] == 196 && b[99] == -1);

  // The triangle has gaps, so b[10:89] goes both ways.
  // CHECK-NEXT: 'b' to the device, 356 bytes
  // CHECK-NEXT: 'b' from the device, 356 bytes
#pragma acc parallel loop
  for (int i = 0; i < m; i++)
    for (int j = 0; j < i; j++)
      b[i * m + j] = 0;
  EXPECT(b[9] == 18 && b[10] == 0 && b[11] == 22 && b[98] == 0 && b[99] == -1);

  // The stores depend on data, so they may leave some elements as they were.
  // CHECK-NEXT: 'a' to the device, 200 bytes
  // CHECK-NEXT: 'end' to the device, 200 bytes
  // CHECK-NEXT: 'end' from the device, 200 bytes
  int *end = b + n;
#pragma acc parallel loop
  for (int i = 0; i < n / 2; i++)
    if (a[i] == 0)
      end[-1 - i] = 7;
  EXPECT(b[99] == 7 && b[55] == 110);

  // One counter in two subscripts: from [0][0] to [8][8], with rows of known and unknown length.
  // CHECK: 'rows' to the device, 356 bytes
  // CHECK-NEXT: 'a' to the device, 356 bytes
  int (*rows)[10] = (int (*)[10])b;
  int sum = 0, expected = 0;
#pragma acc serial loop reduction(+ : sum)
  for (int k = 1; k < m; k++)
    for (int i = 0; i < k; i++)
      sum += rows[k - i - 1][k - 1] + a[(k - i - 1) * m + k - 1];
  for (int k = 1; k < m; k++)
    for (int i = 0; i < k; i++)
      expected += rows[k - i - 1][k - 1] + a[(k - i - 1) * m + k - 1];
  EXPECT(sum == expected);

  // A diagonal neighbour in short rows.
  // CHECK: 'narrow' to the device, 144 bytes
  int (*narrow)[6] = (int (*)[6])b;
  narrow[0][0] = 3;
#pragma acc kernels
  for (int j = 1; j < 6; j++)
    for (int i = j; i < 6; i++)
      narrow[j][i] = narrow[j - 1][i - 1] + 1;
  EXPECT(narrow[5][5] == 8);

  // What is read through one name is written through the other.
  int *same = a;
#pragma acc parallel loop
  for (int i = 0; i < n; i++)
    same[i] = a[i] + 1;
  EXPECT(a[0] == 1 && a[99] == 100);

  // A loop with two limits.
  for (int i = 0; i < n; i++)
    b[i] = 0;
#pragma acc parallel loop
  for (int block = 0; block < n - 3; block += 16)
    for (int i = block; i < block + 16 && i < n - 3; i++)
      b[i] = a[i];
  EXPECT(b[0] == 1 && b[96] == 97 && b[97] == 0);

  // A pointer that starts in another's section, and passes its end.
  int *pool = calloc(200, sizeof(int)), *upper = pool + 99;
  pool[5] = 4;
#pragma acc parallel loop copyin(pool[0 : 100])
  for (int i = 0; i < 99; i++)
    upper[i] = pool[i] + 1;
  EXPECT(pool[98] == 0 && pool[99] == 1 && pool[104] == 5 && pool[197] == 1 && pool[198] == 0);

  int *nothing = NULL;
#pragma acc parallel loop
  for (int i = 0; i < n - 100; i++)
    nothing[i] = 0;
}
