// RUN: %aclang -O2 -fauto-offload -I %checkout/test/support %s -o %t
// RUN: env ACLANG_LOG=verbose %t 2>&1 | FileCheck %s
// A loop that keeps losing is not judged each time, but a new size is judged at once.
// CHECK-COUNT-7: stays on the host
// CHECK-NOT: stays on the host
// CHECK: launch
#include "check.h"

enum { N = 400 };
struct Matrices {
  int n;
  float *a, *b, *c;
};

__attribute__((noinline)) void multiply(const struct Matrices *m) {
#pragma omp parallel for
  for (int i = 0; i < m->n; i++)
    for (int j = 0; j < m->n; j++)
      for (int k = 0; k < m->n; k++)
        m->c[i * N + j] += m->a[i * N + k] * m->b[k * N + j];
}

int main(void) {
  static float a[N * N], b[N * N], c[N * N];
  for (int i = 0; i < N * N; i++)
    a[i] = b[i] = 1;
  struct Matrices *m = malloc(sizeof *m);
  *m = (struct Matrices){2, a, b, c};
  for (int turn = 0; turn < 100; turn++) {
    multiply(m);
    EXPECT(c[0] == 2 * (turn + 1));
  }
  m->n = N;
  multiply(m);
  EXPECT(c[0] == 200 + N && c[N * N - 1] == N);
}
