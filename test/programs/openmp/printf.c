// RUN: %aclang -O2 %offload %s -o %t && %on-device %t | FileCheck --strict-whitespace %s
// printf on the device formats as the host's does.
#include "check.h"

int main(int argc, char **argv) {
  long big = 5000000000;
#pragma omp target
  {
    // CHECK: -1 ff 5000000000 5000000000 8 x| 1|1 |100%
    printf("%d %x %ld %lld %zu %c|%2d|%-2d|100%%\n", -argc, 255, big, (long long)big, sizeof big,
           'x', argc, argc);
    // CHECK-NEXT: 0.50 1.250000e+02 "text"
    printf("%.2f %e \"%s\"\n", argc * 0.5f, 125.0, "text");
    // CHECK-NEXT: 0.1000000000000 1234567.891000 1.000000e-300
    printf("%.13f %f %e\n", argc * 0.1, argc * 1234567.891, argc * 1e-300);
    // CHECK-NEXT: [ab ][ one][ 7][1.50]
    char word[] = "one";
    printf("[%-3.2s][%4s][%*d][%.*f]\n", "abc", word, 2, 7, 2, 1.5);
    int six = argc + 5;
    // CHECK-NEXT: [   -42][42    ][+00042][  0x2a][   052][   ][     x]
    printf("[%*d][%*u][%+0*ld][%#*x][%#*o][%3.*d][%*c]\n", six, -42, -six, 42, six, 42L, six, 42,
           six, 42, six - 6, 0, six, 'x');
    // CHECK-NEXT: [     a][one   ][   3.1][2.500000]
    printf("[%*.*s][%-*s][%6.*f][%.*f]\n", six, argc, "abc", six, word, argc, 3.14, -argc, 2.5);
    // CHECK-NEXT: {{^}}single
    puts(argc == 1 ? "single" : "several");
  }
  // CHECK-DAG: iteration 0
  // CHECK-DAG: iteration 1
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 2; i++)
    printf("iteration %d\n", i);
}
