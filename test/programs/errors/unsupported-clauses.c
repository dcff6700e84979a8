// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// A clause that is not lowered is refused by name, never ignored.
#pragma omp declare reduction(merge:int : omp_out += 2 * omp_in)

int work(int *a) {
  int x = 0;
  // CHECK: unsupported-clauses.c:[[#@LINE+1]]:[[#]]: error: this 'ordered' clause
#pragma omp target parallel for ordered map(a[0 : 8])
  for (int i = 0; i < 8; i++)
    a[i]++;
  // CHECK: unsupported-clauses.c:[[#@LINE+1]]:[[#]]: error: a user-defined reduction
#pragma omp target parallel for reduction(merge : x)
  for (int i = 0; i < 8; i++)
    x += i;
  // CHECK: unsupported-clauses.c:[[#@LINE+1]]:[[#]]: error: 'lastprivate(conditional:)'
#pragma omp target parallel for lastprivate(conditional : x)
  for (int i = 0; i < 8; i++)
    if (i % 3 == 0)
      x = i;
  return x;
}
