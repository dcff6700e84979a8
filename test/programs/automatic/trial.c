// RUN: %aclang -O2 -fauto-offload -I %checkout/test/support %s -o %t
// RUN: env ACLANG_MODEL=%S/Inputs/near-miss.json ACLANG_LOG=verbose %t 2 2>&1 | not grep launch
// RUN: env ACLANG_MODEL=%S/Inputs/near-miss.json %on-device %t 50
// A loop that is predicted to lose narrowly gets a trial once it has run often.
#include "check.h"

enum { N = 1000 };

int main(int count, char **arguments) {
  int steps = atoi(arguments[count - 1]);
  int *a = calloc(N, sizeof *a);
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for
    for (int i = 0; i < N; i++)
      a[i] += i;
    EXPECT(a[N - 1] == (step + 1) * (N - 1));
  }
}
