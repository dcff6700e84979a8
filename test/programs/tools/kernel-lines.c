// With -g, Oclgrind blames the user's line.
// RUN: %aclang -g %offload %s -o %t
// RUN: env ACLANG_DEVICE=Oclgrind OMP_TARGET_OFFLOAD=mandatory oclgrind %t 2>&1 | FileCheck %s
// RUN: %aclang -g -O3 --emit=opencl %s | FileCheck %s --check-prefix=SOURCE
// RUN: %aclang -O3 --emit=opencl %s | not grep '#line'
enum { N = 8192 };
static int a[N];

int main(int argc, char **argv) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; ++i)
    // SOURCE: #line [[@LINE+3]] "{{.*}}kernel-lines.c"
    // CHECK: Invalid write of size 4
    // CHECK: At line [[@LINE+1]] (column {{[0-9]+}}) of {{.*}}kernel-lines.c
    a[i + argc] = i;
}
