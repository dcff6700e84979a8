// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// Recursion is refused, whether direct or through another function.

// CHECK: recursion.c:[[#@LINE+1]]:[[#]]: error: 'factorial' is recursive
static int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }

static int isEven(int n);
// CHECK: recursion.c:[[#@LINE+1]]:[[#]]: error: 'isEven' is recursive
static int isOdd(int n) { return n != 0 && isEven(n - 1); }
static int isEven(int n) { return n == 0 || isOdd(n - 1); }

void work(int *a) {
#pragma omp target map(a[0 : 1])
  a[0] = factorial(a[0]);
#pragma omp target map(a[0 : 1])
  a[0] = isEven(a[0]);
}
