// With no flag, a dependence or a shared sum in a parallel loop gets a warning.
// RUN: %aclang %offload -fopenacc --kernel-formats=source -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=warning:
// RUN: %aclang %offload -fopenacc --kernel-formats=source -w -c %s -o %t.o 2>&1 | count 0

void racy(int n, double *a, double *total) {
  // CHECK-DAG: races.c:[[@LINE+1]]:{{[0-9]+}}: warning: this loop is not independent: {{.*}}'a'
#pragma omp target teams distribute parallel for map(a[0:n])
  for (int i = 1; i < n; ++i)
    a[i] += a[i - 1];

  double sum = 0;
  // CHECK-DAG: races.c:[[@LINE+1]]:{{[0-9]+}}: warning: the iterations of this loop share a sum in 'sum', and so race; add a 'reduction' clause
#pragma omp target teams distribute parallel for map(a[0:n], sum)
  for (int i = 0; i < n; ++i)
    sum += a[i];

  int count = 0;
  // CHECK-DAG: races.c:[[@LINE+1]]:{{[0-9]+}}: warning: the iterations of this loop share a sum in 'count'
#pragma omp target parallel for map(a[0:n])
  for (int i = 0; i < n; ++i)
    if (a[i] > 0)
      ++count;

  // CHECK-DAG: races.c:[[@LINE+1]]:{{[0-9]+}}: warning: the iterations of this loop share a sum in 'total'
#pragma omp target teams distribute parallel for map(a[0:n], total[0:1])
  for (int i = 0; i < n; ++i)
    if (a[i] > 0)
      *total += a[i];

  // CHECK-DAG: races.c:[[@LINE+1]]:{{[0-9]+}}: warning: this loop is not independent: {{.*}}'a'
#pragma omp target parallel for map(a[0:n]) schedule(static, 1)
  for (int i = 1; i < n; ++i)
    a[i] = a[i - 1] + 1;

  // CHECK-DAG: races.c:[[@LINE+1]]:{{[0-9]+}}: warning: the iterations share 'sum', and only accumulate into it
#pragma acc parallel loop copy(a[0:n], sum)
  for (int i = 0; i < n; ++i)
    sum += a[i];
}

struct Field {
  double *values;
};

void throughMembers(int n, struct Field u, struct Field *v) {
  // CHECK-DAG: races.c:[[@LINE+1]]:{{[0-9]+}}: warning: this loop is not independent: {{.*}}'values'
#pragma acc parallel loop copy(u.values[0:n])
  for (int i = 1; i < n; ++i)
    u.values[i] = u.values[i - 1] + 1;

  // CHECK-DAG: races.c:[[@LINE+1]]:{{[0-9]+}}: warning: the iterations of this loop share a sum in 'values'
#pragma omp target teams distribute parallel for map(v->values[0:n])
  for (int i = 1; i < n; ++i)
    v->values[0] += i;

#pragma omp target teams distribute parallel for map(u.values[0:n], v->values[0:n])
  for (int i = 1; i < n; ++i)
    v->values[i] = u.values[i - 1];
}

void sound(int n, double *a) {
  double sum = 0;
#pragma omp target parallel for map(a[0:n], sum)
  for (int i = 0; i < n; ++i) {
    switch (i) {
    case 2:
      a[0] += 1;
    }
    if (i != 5)
      continue;
    sum += a[i];
  }
#pragma omp target parallel map(a[0:n], sum)
  {
    double own = 0;
#pragma omp for
    for (int i = 0; i < n; ++i)
      own += a[i];
#pragma omp for
    for (int i = 0; i < n; ++i) {
#pragma omp critical
      sum += a[i];
    }
#pragma omp for ordered
    for (int i = 1; i < n; ++i) {
#pragma omp ordered
      a[i] += a[i - 1];
    }
#pragma omp atomic
    sum += own;
  }
#pragma omp target parallel for map(a[0:n], sum)
  for (int i = 0; i < n; ++i)
    if (i == 0)
      sum += a[i];
#pragma omp target simd safelen(4) map(a[0:n])
  for (int i = 4; i < n; ++i)
    a[i] += a[i - 4];
#pragma omp target parallel for num_threads(1) map(a[0:n])
  for (int i = 1; i < n; ++i)
    a[i] += a[i - 1];
}
