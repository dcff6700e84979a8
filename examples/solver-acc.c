// solver.c in OpenACC.

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static double relax(int n, const double *from, double *to) {
  double change = 0;
#pragma acc parallel loop reduction(max : change) present(from[0 : n * n], to[0 : n * n])
  for (int i = 1; i < n - 1; i++)
    for (int j = 1; j < n - 1; j++) {
      int at = i * n + j;
      to[at] = 0.25 * (from[at - n] + from[at + n] + from[at - 1] + from[at + 1]);
      change = fmax(change, fabs(to[at] - from[at]));
    }
  return change;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 300;
  double *a = n > 2 ? calloc(n * n, sizeof *a) : NULL, *b = a ? calloc(n * n, sizeof *b) : NULL;
  if (b == NULL) {
    fprintf(stderr, "cannot make a plate of size %d\n", n);
    return 2;
  }
  for (int j = 0; j < n; j++)
    a[j] = b[j] = 100;

  double change = 0;
#pragma acc data copy(a[0 : n * n]) copyin(b[0 : n * n])
  for (int step = 0; step < 50; step++) {
    relax(n, a, b);
    change = relax(n, b, a);
  }
  printf("change %.6f, temperature %.6f\n", change, a[2 * n + n / 2]);
  free(a);
  free(b);
}
