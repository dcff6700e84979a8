// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A function on the device cannot reach a variable that lives only on the host.
int scale = 3;

// CHECK: host-global.c:[[#@LINE+1]]:[[#]]: error: the global variable 'scale' is not on the device
static int scaled(int x) { return scale * x; }

static int next(void) {
  // CHECK: host-global.c:[[#@LINE+1]]:[[#]]: error: the static variable 'text' starts with the address
  static const char *text = "abc";
  return *text++;
}

void work(int *a) {
#pragma omp target map(a[0 : 1])
  a[0] = scaled(a[0]);
#pragma omp target map(a[0 : 1])
  a[0] = next();
}
