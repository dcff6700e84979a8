// RUN: %aclang -O2 %offload --offload-arch=cpu --kernel-formats=source -DUNIFIED %s -o %t
// RUN: %on-device --tuned %t
// RUN: %aclang -O2 %offload --offload-arch=cpu --kernel-formats=source -c %s -o %t.o
// RUN: %aclang %offload %t.o -o %t.plain && env ACLANG_MEMORY=shared %on-device %t.plain

// RUN: env OMP_TARGET_OFFLOAD=mandatory not oclgrind %t 2>&1 | FileCheck --check-prefix=LACKS %s
// LACKS: error: 'Oclgrind Simulator' is not used, because it lacks system shared virtual memory

// RUN: %aclang %offload --offload-arch=cpu --kernel-formats=source -DUNIFIED -Dmain=other \
// RUN:   -Dglobal=another %s %t.o -o %t.mixed
// RUN: not %t.mixed 2>&1 | FileCheck --check-prefix=MIXED %s
// MIXED: error: '{{.*}}' requires unified_shared_memory, but '{{.*}}' does not

// Kernels that use the host's own memory.
#include "check.h"
#include <omp.h>

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

int global = 1;
#pragma omp declare target to(global)
struct Node { struct Node *next; int n, *values; };

int main(void) {
  int a[64] = {0}, b[64] = {0}, *p = b;
  global = 5;
#pragma omp target map(to : a) map(close, to : p[0:64])
  a[0] = p[0] = global++;
  EXPECT(a[0] == 5 && b[0] == 0 && global == 6);
  EXPECT(omp_target_is_accessible(a, sizeof a, omp_get_default_device()));

#ifdef UNIFIED
  struct Node last = {NULL, 64, b}, first = {&last, 64, a}, *list = &first;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < list->n; ++i)
    p[i] = i;
  int sum = 0;
#pragma omp target data map(a[0:10])
#pragma omp target map(a[5:10], sum) map(close, tofrom : last.values[0:64])
  for (struct Node *node = list; node; node = node->next)
    sum += ++node->values[63];
  EXPECT(sum == 65 && a[63] == 1 && b[63] == 64 && last.values == b);
#endif
}
