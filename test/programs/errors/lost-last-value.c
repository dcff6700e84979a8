// RUN: not %aclang %offload -c %s -o %t.o 2>&1 | FileCheck %s
// Clang does not map a scalar for 'lastprivate' as OpenMP 5 says, so its value would be lost.

int work(void) {
  int last = -1;
  // CHECK: lost-last-value.c:[[#@LINE+1]]:[[#]]: error: {{.*}}'last'{{.*}}add map(tofrom: last)
#pragma omp target teams distribute parallel for lastprivate(last)
  for (int i = 0; i < 100; i++)
    last = i;
  return last;
}
