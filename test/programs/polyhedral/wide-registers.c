// RUN: %aclang %offload -O2 --offload-arch=cpu --emit=opencl %s -o - | FileCheck %s
// The variant for vectors of 512 bits asks the driver for such registers, and no other does.
// CHECK: #define ACLANG_WIDE __attribute__((min_vector_width(512)))
// CHECK: {{^}}ACLANG_WIDE
// CHECK-NEXT: static void aclang_{{.*}}_contraction_v64(
// CHECK: __attribute__((noinline))
// CHECK-NEXT: ACLANG_WIDE
// CHECK-NEXT: static void aclang_{{.*}}_contraction_v64(
// CHECK-NOT: {{^}}ACLANG_WIDE
// CHECK: static void aclang_{{.*}}_contraction_v32(
// CHECK-NOT: {{^}}ACLANG_WIDE
void multiply(int n, const double *a, const double *b, double *c) {
#pragma omp target teams distribute parallel for map(to : a[0 : n * n], b[0 : n * n])              \
    map(tofrom : c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
