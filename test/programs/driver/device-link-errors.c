// RUN: %aclang %offload -c %s -o %t.o && %aclang %offload -DOTHER -c %s -o %t.other.o
// RUN: not %aclang %t.o %t.other.o -o %t 2>&1 | FileCheck %s
// RUN: not test -e %t
// RUN: not %aclang %offload %t.o -o %t 2>&1 | FileCheck %s --check-prefix=NOWHERE
// What only the link can find is still reported at the user's line, with the calls that lead there.
int hostOnly(int), callsHost(int), ping(int), pong(int), outer(int);

#ifdef OTHER
#pragma omp declare target
// CHECK: errors.c:[[#@LINE+1]]:[[#]]: error: 'hostOnly' is not defined for the device
int callsHost(int x) { return hostOnly(x); }
// CHECK-NEXT: note: in 'callsHost', which is called here
// CHECK-NEXT: note: in this region

// CHECK-NEXT: errors.c:[[#@LINE+1]]:[[#]]: error: 'ping' is recursive
int pong(int x) { return x > 0 ? ping(x - 1) : 0; }
// CHECK-NEXT: note: in 'pong'
// CHECK-NEXT: note: in 'ping'
// CHECK-NEXT: note: in this region

static int inner(int x) {
  // CHECK-NEXT: errors.c:[[#@LINE+1]]:[[#]]: error: {{.*}}assembly
  __asm__("nop");
  return x;
}
// CHECK-NEXT: errors.c:[[#@LINE+1]]:[[#]]: note: in 'inner'
int outer(int x) { return inner(x); }
// CHECK-NEXT: note: in 'outer'

// CHECK: error: 'half' is declared and defined with different types
double half(double x) { return x / 2; }
#pragma omp end declare target

#else
int half(int);
int hostOnly(int x) { return x; }
// Other files may call it, because a region here does.
int ping(int x) { return pong(x); }

int main(void) {
#pragma omp target
  // NOWHERE: errors.c:[[#@LINE+1]]:[[#]]: error: 'callsHost' is not defined for the device
  callsHost(1);
#pragma omp target
  ping(1);
#pragma omp target
  outer(1);
#pragma omp target
  half(1);
}
#endif
