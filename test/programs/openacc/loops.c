// RUN: %aclang -O2 %openacc -Werror %s -o %t
// RUN: %on-device %t
#include "check.h"
#include <openacc.h>

enum { rows = 37, columns = 53 };
int grid[rows][columns];

static void expectGrid(int times) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      EXPECT(grid[i][j] == times * (i * 100 + j));
}

// Each nest adds once, whichever levels share it.
static void levels(int n, int m) {
  int i = -1, j = -2, gangs = n;
#pragma acc parallel loop gang num_gangs(gangs) num_workers(4) vector_length(32)
  for (i = 0; i < n; i++)
#pragma acc loop worker vector
    for (j = m - 1; j >= 0; j--)
      grid[i][j] += i * 100 + j;
#pragma acc parallel
  {
#pragma acc loop worker
    for (i = 0; i < n; i++)
#pragma acc loop vector
      for (j = 0; j != m; ++j)
        grid[i][j] += i * 100 + j;
  }
#pragma acc parallel loop
  for (i = 0; i < n; i++)
#pragma acc loop gang(static : 4)
    for (j = 0; j < m; j++)
      grid[i][j] += i * 100 + j;
#pragma acc parallel loop tile(8, *) device_type(nvidia) vector_length(64)
  for (i = 0; i < n; i++)
    for (j = 0; j < m; j++)
      grid[i][j] += i * 100 + j;
#pragma acc parallel loop collapse(force : 2)
  for (i = 0; i < n; i++) {
    int start = i * 100;
    for (j = 0; j < m; j++) {
#pragma acc cache(grid[i][0 : m])
      grid[i][j] += start + j;
    }
  }
#pragma acc kernels loop independent gang(8) vector(128)
  for (i = 0; i < n; i++)
    for (int k = 0; k < m; k++)
      grid[i][k] += i * 100 + k;
  expectGrid(6);
  EXPECT(i == -1 && j == -2);
}

static void order(int n) {
  int a[64] = {1};
#pragma acc serial loop gang vector
  for (int i = 1; i < n; i++)
    a[i] = a[i - 1] + 1;
#pragma acc parallel loop seq
  for (int i = 1; i < n; i++)
    a[i] += a[i - 1];
  EXPECT(a[n - 1] == n * (n + 1) / 2);

  // Neither loop can be counted in advance.
  int b[64] = {0};
#pragma acc parallel num_gangs(4)
  {
#pragma acc loop gang
    for (int i = 0; i < n; i++)
      b[i++] += 1;
#pragma acc loop gang
    for (int i = 0; i < n; i++) {
      if (i == 40)
        break;
      b[i] += 2;
    }
  }
  for (int i = 0; i < n; i++)
    EXPECT(b[i] == (i % 2 == 0) + (i < 40 ? 2 : 0));
}

static void redundantGangs(void) {
  int arrivals = 0, once = 0, onDevice = 0;
#pragma acc parallel num_gangs(3, 2) reduction(+ : arrivals)
  arrivals += 1;
#pragma acc parallel copy(once, onDevice)
  {
    once += 1;
    onDevice = acc_on_device(acc_device_not_host) && !acc_on_device(acc_device_host);
  }
  EXPECT(arrivals == 6 && once == 1 && onDevice);
}

static void copies(int n, int m) {
  int *row = calloc(m + 2, sizeof *row), start[3] = {5, 6, 7}, pair[2] = {-1, -1}, sums[rows];
  int *cursor, temporary;
#pragma acc parallel loop gang private(row[2 : m], pair)
  for (int i = 0; i < n; i++) {
#pragma acc loop vector
    for (int j = 0; j < m; j++) {
      temporary = i * 100;
      row[j + 2] = temporary + j;
    }
    pair[0] = pair[1] = 0;
    cursor = grid[i];
    for (int j = 0; j < m; j++)
      cursor[j] = row[j + 2] + pair[j % 2];
  }
  expectGrid(1);
  EXPECT(row[2] == 0 && pair[0] == -1);

  row[3] = 10;
#pragma acc parallel num_gangs(5) firstprivate(start, row[3 : 1])
  {
    start[1] += 100;
    row[3] += 1000;
#pragma acc loop gang
    for (int i = 0; i < n; i++)
      sums[i] = start[1] + row[3] + i;
  }
  for (int i = 0; i < n; i++)
    EXPECT(sums[i] == 1116 + i);
  EXPECT(start[1] == 6 && row[3] == 10);

  // The host's version has the same rules.
#pragma acc parallel loop if (n < 0) firstprivate(start)
  for (int i = 0; i < n; i++) {
    start[0] = i;
    sums[i] = start[0] + acc_on_device(acc_device_host);
  }
  EXPECT(sums[n - 1] == n && start[0] == 5);
  free(row);
}

static void variableLength(int n, int m, double a[n][m]) {
#pragma acc parallel loop collapse(2) copyout(a[0 : n][0 : m])
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = i - j;
  EXPECT(a[n - 1][1] == n - 2);
}

int main(void) {
  levels(rows, columns);
  order(64);
  redundantGangs();
  copies(rows, columns);
  double a[5][3];
  variableLength(5, 3, a);
}
