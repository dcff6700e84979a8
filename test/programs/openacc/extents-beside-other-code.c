// Extents are found though a size was read by `scanf`, or an OpenMP construct uses it too.
// RUN: %aclang -O2 %offload -fopenacc %s -o %t && %on-device %t
#include "check.h"

static double half(double value) { return value / 2; }

static void sizeWhoseAddressIsTaken(void) {
  int n;
  sscanf("64", "%d", &n);
  double *a = calloc(n, sizeof *a);
#pragma acc kernels
  for (int i = 0; i < n; i++)
    a[i] = half(i);
  EXPECT(a[63] == 31.5);
  free(a);

  int *counts = calloc(n, sizeof *counts);
#pragma acc kernels
  for (int i = 0; i < n; i++)
    counts[i] = i;
  EXPECT(counts[63] == 63);
  free(counts);
}

static void sizeThatTheRegionChanges(void) {
  int n = 8;
  int *same = &n;
  int trips = 0;
#pragma acc kernels
  for (int i = 0; i < n; i++) {
    *same = 3;
    trips++;
  }
  EXPECT(trips == 3 && n == 3);
}

static void besideOpenMP(void) {
  int n = 64;
  int last = 0;
  int *a = calloc(n, sizeof *a);
#pragma acc kernels
  for (int i = 0; i < n; i++)
    last = a[i] = i;
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    a[i] += last;
  EXPECT(a[1] == 64);
  free(a);
}

static void sizeThatOpenMPHasMapped(void) {
  int n = 1;
  int seen = 0;
#pragma omp target enter data map(to : n)
#pragma omp target map(n)
  n = 5;
#pragma acc kernels
  seen = n;
#pragma omp target exit data map(release : n)
  EXPECT(seen == 5);
}

int main(void) {
  sizeWhoseAddressIsTaken();
  sizeThatTheRegionChanges();
  besideOpenMP();
  sizeThatOpenMPHasMapped();
}
