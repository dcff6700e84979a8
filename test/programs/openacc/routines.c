// RUN: %aclang -O2 %openacc -Werror -DLIBRARY -c %s -o %t.o
// RUN: %aclang -O2 %openacc -Werror %s %t.o -o %t
// RUN: %on-device %t
#include "check.h"

enum { n = 40, m = 25 };
extern int scale;
#pragma acc declare create(scale)

#pragma acc routine vector
int sumOf(const int *row);
#pragma acc routine gang
void sumRows(int (*rows)[m], int *sums);

#ifdef LIBRARY
int scale;

int sumOf(const int *row) {
  int sum = 0;
#pragma acc loop vector reduction(+ : sum)
  for (int j = 0; j < m; j++)
    sum += scale * row[j];
  return sum;
}

void sumRows(int (*rows)[m], int *sums) {
#pragma acc loop
  for (int i = 0; i < n; i++)
    sums[i] += sumOf(rows[i]);
}
#else
#pragma acc routine seq
static int onDevice(int x) { return x + 1; }
#pragma acc routine seq bind(onDevice)
static int chosen(int x) { return x - 1; }

static int twice(int x) { return 2 * x; }
#pragma acc routine(twice) seq

int main(void) {
  int a[n][m], sums[n] = {0};
  scale = 3;
#pragma acc update device(scale)
#pragma acc parallel loop collapse(2)
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = twice(chosen(i));
#pragma acc parallel
  sumRows(a, sums);
#pragma acc parallel num_gangs(3)
  sumRows(a, sums);
#pragma acc serial
  sumRows(a, sums);
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++)
    sums[i] += sumOf(a[i]);
  for (int i = 0; i < n; i++)
    EXPECT(sums[i] == 4 * m * 3 * 2 * (i + 1));
  EXPECT(chosen(1) == 0);
}
#endif
