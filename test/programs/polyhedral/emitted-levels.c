// DEFINE: %{emit} = %aclang %offload --emit=opencl %s -o %t.cl
// RUN: %{emit} -O2 -fopt-poly=none
// RUN: FileCheck %s --check-prefix=NONE --implicit-check-not='{{_tiled_|double4}}' < %t.cl
// RUN: %{emit} -O1
// RUN: FileCheck %s --check-prefix=NONE --implicit-check-not='{{_tiled_|_contraction_}}' < %t.cl
// RUN: %{emit} -O2 -fopt-poly=tile
// RUN: FileCheck %s --check-prefix=TILE --implicit-check-not='{{lane|double[0-9]}}' < %t.cl
// RUN: %{emit} -O2 -fopt-poly=stripmine
// RUN: FileCheck %s --check-prefix=STRIPMINE --implicit-check-not='{{double[0-9]}}' < %t.cl
// RUN: %{emit} -O2 -fopt-poly=vectorize
// RUN: FileCheck %s --check-prefix=VECTORIZE --implicit-check-not=_panels < %t.cl
// RUN: %{emit} -O2
// RUN: FileCheck %s --check-prefix=ALL < %t.cl
// RUN: FileCheck %s --check-prefix=WIDE < %t.cl
// Each level adds its own step to the kernel, and none of the later ones.

// NONE: kernel {{.*}}void multiply_
// TILE: kernel {{.*}}_tiled_
// STRIPMINE: kernel {{.*}}_tiled_
// STRIPMINE: for (long lane
// VECTORIZE: kernel {{.*}}_tiled_
// VECTORIZE: double{{4|8|16}}
// ALL: kernel {{.*}}_contraction_
// ALL-DAG: b_panels
// ALL-DAG: double{{4|8}} sum

// The variant for vectors of 512 bits asks the driver for such registers, and no other does.
// WIDE: #define ACLANG_WIDE __attribute__((min_vector_width(512)))
// WIDE: {{^}}ACLANG_WIDE
// WIDE-NEXT: static void aclang_{{.*}}_contraction_v64(
// WIDE: __attribute__((noinline))
// WIDE-NEXT: ACLANG_WIDE
// WIDE-NEXT: static void aclang_{{.*}}_contraction_v64(
// WIDE-NOT: {{^}}ACLANG_WIDE
// WIDE: static void aclang_{{.*}}_contraction_v32(
// WIDE-NOT: {{^}}ACLANG_WIDE
void multiply(int n, const double *a, const double *b, double *c) {
#pragma omp target teams distribute parallel for map(to : a[0 : n * n], b[0 : n * n])              \
    map(tofrom : c[0 : n * n])
  for (int i = 0; i < n; i++)
    for (int k = 0; k < n; k++)
      for (int j = 0; j < n; j++)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
}
