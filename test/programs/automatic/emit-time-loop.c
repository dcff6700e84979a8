// RUN: %aclang -fauto-offload --emit=openmp -I %checkout/test/support %s -o %t.c
// RUN: FileCheck %s --check-prefix=TEXT < %t.c
// RUN: %aclang -O2 %offload -Wall -Werror %t.c -o %t && %on-device %t
// RUN: env ACLANG_PROFILE=%t.json %t && FileCheck %s < %t.json
// RUN: %stock-clang %t.c -o %t.stock && env OMP_TARGET_OFFLOAD=mandatory %t.stock
// Buffers that a struct swaps stay on the device, and the rest of the file is left as it is.
#include "check.h"

#include <stdlib.h>

typedef struct {
  double *now, *next;
  int n;
} Field;

enum { N = 10000, STEPS = 20 };

// TEXT: {{^}}void step(Field *f) {
// TEXT: ACLANG_POINTER(f, f->now)
// TEXT: {{^}}#pragma omp target teams distribute parallel for schedule(static) if(target: aclang_offloads)
// TEXT-NEXT: {{^}}  for (int i = 0; i < f->n; i++) /* kept */
void step(Field *f) {
#pragma omp parallel for schedule(static)
  for (int i = 0; i < f->n; i++) /* kept */
    f->next[i] = f->now[i] + i % 3;
  double *old = f->now;
  f->now = f->next;
  f->next = old;
}

int main(void) {
  Field f = {malloc(N * sizeof(double)), malloc(N * sizeof(double)), N};
  for (int i = 0; i < N; i++)
    f.now[i] = i;
  for (int t = 0; t < STEPS; t++)
    step(&f);
  for (int i = 0; i < N; i++)
    EXPECT(f.now[i] == i + STEPS * (i % 3));
  free(f.now);
  free(f.next);
}

// One array goes each way, and each step sends the struct's members.
// CHECK: "bytes_to_device": 80{{[0-9][0-9][0-9]}},
// CHECK: "bytes_from_device": 80000,
