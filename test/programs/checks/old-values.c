// A read of a value that the other side has not handed over is reported once, and the program goes on.
// DEFINE: %{check} = FileCheck %s --implicit-check-not=error:
// RUN: %aclang -O2 %offload -foffload-check --kernel-formats=source %s -o %t && not %t 2>&1 | %{check}
// RUN: not %lesser LESSER_DEVICE=no-svm,type=gpu %t 2>&1 | %{check}
// RUN: %aclang %offload -foffload-check --offload-arch=cpu %s -o %t && not %t 2>&1 | %{check}
// RUN: env ACLANG_CHECK=bounds %t
// RUN: not env ACLANG_CHECK=all %t 2>&1 | FileCheck %s --check-prefix=BAD
// BAD: the valid values are: bounds, unsent, stale, unfetched, compare
#include <stdio.h>
#include <stdlib.h>

enum { N = 10000 };

static double a[N], b[N];
static volatile double sink;

static void neverSent(void) {
#pragma omp target teams distribute parallel for map(from : a)
  for (int i = 0; i < N; ++i)
    // CHECK: old-values.c:[[@LINE+1]]: error: the device reads element {{[0-9]+}} of 'a', which was never sent or written
    a[i] += 1;
}

static void changedOnHost(void) {
  double scale = 1;
#pragma omp target data map(to : a, scale) map(from : b)
  {
    a[7000] = 5;
    sscanf("2.5", "%lf", &scale);
#pragma omp target teams distribute parallel for map(scale)
    for (int i = 0; i < N; ++i) {
      // CHECK-DAG: .c:[[@LINE+1]]: error: the device reads element 7000 of 'a', which has changed on the host since it was sent
      b[i] = a[i];
      // CHECK-DAG: .c:[[@LINE+1]]: error: the device reads 'scale', which has changed on the host
      b[i] *= scale;
    }
  }
}

static void resetToTheSameValue(void) {
  int count = 0;
#pragma omp target data map(count)
  for (int round = 0; round < 2; ++round) {
    count = 0;
#pragma omp target map(count)
    // CHECK: .c:[[@LINE+1]]: error: the device reads 'count', which has changed on the host
    count += 3;
  }
}

static void notYetFetched(void) {
#pragma omp target data map(a)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; ++i)
      a[i] = -i;
#pragma omp target update from(a[1:10])
    sink = a[10];
    // CHECK: .c:[[@LINE+2]]: error: the host reads 'a', but the device's newer value has not been fetched
    // CHECK-NEXT: .c:[[@LINE-6]]: note: this region was the last that could write it
    sink = a[11];
  }
}

static void neverFetched(void) {
  double *result = calloc(N, sizeof *result);
#pragma omp target teams distribute parallel for map(to : result[0:N])
  for (int i = 0; i < N; ++i)
    result[i] = 1;
  for (int i = 0; i < N; ++i)
    // CHECK: .c:[[@LINE+1]]: error: the host reads 'result', but the device's newer value was never fetched
    sink = result[i];
  free(result);
}

static void neverWritten(void) {
#pragma omp target teams distribute parallel for map(from : b)
  for (int i = 1; i < N; ++i)
    b[i] = i;
  sink = b[1];
  // CHECK: .c:[[@LINE+1]]: error: the host reads a part of 'b' that came from the device, which never wrote it
  sink = b[0];
}

static void lastOfARow(void) {
#pragma omp target map(to : a[0:N]) map(alloc : b)
  {
    for (int i = 0; i < 99; ++i)
      b[2 * i] = a[i];
    double sum = 0;
    for (int i = 0; i < 100; ++i)
      // CHECK: .c:[[@LINE+1]]: error: the device reads element 198 of 'b', which was never sent
      sum += b[2 * i];
    a[0] = sum;
  }
}

static void afterManyLaunches(void) {
  static double filled[N], holed[N], total[N];
#pragma omp target data map(alloc : filled, holed) map(total)
  for (int round = 0; round < 2; ++round) {
#pragma omp target
    for (int step = 0; step < 20; ++step) {
#pragma omp parallel for
      for (int i = 0; i < N; ++i) {
        if (round + step == 0)
          filled[i] = 1;
        // CHECK-DAG: .c:[[@LINE+1]]: error: the device reads element 9000 of 'filled', which has changed on the host
        total[i] += filled[i];
        if (i != 77 && round + step == 0)
          holed[i] = 1;
        else if (step == 19)
          // CHECK-DAG: .c:[[@LINE+1]]: error: the device reads element 77 of 'holed', which was never sent or written
          total[i] += holed[i];
      }
    }
    filled[9000] = 5;
  }
}

int factor = 1, table[N];
#pragma omp declare target to(factor, table)

static void globalsAreNeverUpdated(void) {
  factor = 2;
#pragma omp target
  // CHECK: .c:[[@LINE+1]]: error: the device reads 'factor', which has changed on the host
  table[3] = factor;
  // CHECK: .c:[[@LINE+1]]: error: the host reads 'table', but the device's newer value has not been fetched
  sink = table[3];
}

// CHECK: aclang: error: -foffload-check found 12 mistakes
int main(void) {
  neverSent();
  changedOnHost();
  resetToTheSameValue();
  notYetFetched();
  neverFetched();
  neverWritten();
  lastOfARow();
  afterManyLaunches();
  globalsAreNeverUpdated();
}
