// The trace has each transfer and kernel at its line, and the table names data that moves in vain.
// RUN: rm -rf %t && mkdir %t && cp %s '%t/a "b".c'
// RUN: %aclang -O2 %offload -fopenacc -fscop -fauto-offload=always --kernel-formats=source '%t/a "b".c' -o %t/a
// RUN: env ACLANG_TRACE=%t/trace.json ACLANG_LOG=profile %t/a 2>&1 | FileCheck %s --check-prefix=TABLE
// RUN: %python %S/Inputs/read_trace.py %t/trace.json | FileCheck %s
// CHECK-DAG: startup open the device
// TABLE: data that moved unchanged since it last did:
enum { N = 1000 };
static double a[N], b[N];

int main(void) {
  for (int round = 0; round < 3; ++round) {
    // CHECK-DAG: transfer send a a "b".c:[[@LINE+5]] 8000
    // CHECK-DAG: kernel main_line{{.*}} a "b".c:[[@LINE+4]]
    // CHECK-DAG: region launch {{.*}} a "b".c:[[@LINE+3]]
    // TABLE-DAG: 3 24000 {{.*}}.c:[[@LINE+2]]: 'a' comes back unchanged
    // TABLE-DAG: 2 16000 {{.*}}.c:[[@LINE+1]]: 'b' is sent again
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i)
      b[i] += a[i] + 1;
  }
  // CHECK-DAG: kernel {{.*}}.c:[[@LINE+2]]
  // CHECK-DAG: transfer fetch b a "b".c:[[@LINE+1]] 8000
#pragma acc parallel loop copy(b) async
  for (int i = 0; i < N; ++i)
    b[i] *= 2;
#pragma acc wait
  // CHECK-DAG: kernel {{.*}}.c:[[@LINE+1]]
#pragma scop
  for (int i = 0; i < N; ++i)
    b[i] += 1;
#pragma endscop
  // CHECK-DAG: kernel {{.*}}.c:[[@LINE+1]]
#pragma omp parallel for
  for (int i = 0; i < N; ++i)
    b[i] += 1;
  return b[5] != 8;
}
