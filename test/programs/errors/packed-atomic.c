// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
struct __attribute__((packed)) Bin { int count; char tag; };

void count(struct Bin *bins) {
#pragma omp target parallel for map(bins[0:4])
  for (int i = 0; i < 100; ++i) {
    // CHECK: packed-atomic.c:[[@LINE+1]]:{{.*}} error: an atomic operation on 'count' is not possible
#pragma omp atomic
    bins[i % 4].count += 1;
  }
}
