// RUN: %aclang %offload %s -o %t && env ACLANG_PROFILE=%t.json %t
// RUN: %python -m json.tool %t.json | FileCheck %s
// Data that is already present is not counted again, and a region with if(0) is no fallback.

// CHECK:      "device": "{{.+}}: {{.+}}",
// CHECK-NEXT: "device_class": "{{[a-z]+}}",
// CHECK-NEXT: "kernel_format": "source",
// CHECK-NEXT: "kernel_launches": 3,
// CHECK-NEXT: "host_fallbacks": 0,
// CHECK-NEXT: "bytes_to_device": 440,
// CHECK-NEXT: "bytes_from_device": 120,
// CHECK-NEXT: "startup_seconds": {{[0-9]+\.[0-9]*[1-9]}}
// CHECK-NEXT: "regions": [
int main(void) {
  int in[100] = {0}, out[30], scratch[50];
#pragma omp target data map(to : in) map(from : out) map(alloc : scratch)
  for (int round = 0; round < 4; round++) {
    // CHECK:      "file": "{{.*}}profile.c",
    // CHECK-NEXT: "line": [[@LINE+3]],
    // CHECK-NEXT: "launches": 3,
    // CHECK:      "seconds": {{[0-9]}}
#pragma omp target teams distribute parallel for if (target : round < 3)
    for (int i = 0; i < 30; i++)
      out[i] = scratch[i] = in[i];
#pragma omp target update to(in[20 : 10]) if (round == 0)
  }
}
// CHECK-NOT: "file"
