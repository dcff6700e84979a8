// RUN: %aclang %openacc -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: not %aclang %openacc -DERRORS -w -c %s -o %t.o 2>&1 | FileCheck %s --check-prefix=ERROR
// RUN: %aclang -c %s -o %t.o 2>&1 | FileCheck %s --allow-empty --check-prefix=PLAIN
// PLAIN-NOT: error

// CHECK: messages.c:[[@LINE+1]]:{{.*}} warning: this 'routine' names no level
#pragma acc routine
double half(double x) { return x / 2; }

double lost(const double *a, int n) {
  double last = 0, temporary;
#pragma acc parallel loop copyin(a[0 : n])
  for (int i = 0; i < n; i++) {
    temporary = half(a[i]);
    // CHECK: messages.c:[[@LINE+1]]:{{.*}} warning: 'last' is read after this region
    last = temporary;
  }
  return last;
}

#ifdef ERRORS
int global;
static int readGlobal(void) { return global; }
// ERROR: messages.c:[[@LINE-1]]:{{.*}} error: the global variable 'global' {{.*}} acc declare

void errors(int *a, int **rows) {
#pragma acc serial copy(a[0 : 1])
  a[0] = readGlobal();
#pragma acc parallel copy(a[0 : 1])
  {
    // ERROR: messages.c:[[@LINE+1]]:{{.*}} error: only the host can run this directive
#pragma acc update self(a[0 : 1])
  }
  // ERROR: messages.c:[[@LINE+1]]:{{.*}} error: a private copy {{.*}} more than one pointer
#pragma acc parallel loop private(rows[0 : 2][0 : 2])
  for (int i = 0; i < 8; i++)
    rows[0][0] = i;
}
#endif
