// RUN: %aclang -O0 -Minfo %offload %s -o %t 2>&1 | FileCheck %s && %on-device %t
// RUN: %aclang -O2 -Minfo %offload %s -o %t 2>&1 | FileCheck %s && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// A shared scalar that each iteration writes before it reads is made private, with a remark.
#include "check.h"

enum { N = 500, M = 40 };
static int a[N][M], out[N];

int main(void) {
  int i, j, sum;
  // CHECK-DAG: forgotten-private.c:[[#@LINE+2]]:{{.*}}'j' is shared{{.*}}made it private
  // CHECK-DAG: forgotten-private.c:[[#@LINE+1]]:{{.*}}'sum' is shared{{.*}}made it private
#pragma omp target teams distribute parallel for
  for (i = 0; i < N; i++) {
    sum = 0;
    for (j = 0; j < M; j++)
      sum += a[i][j] = i + j;
    out[i] = sum;
  }
  for (i = 0; i < N; i++)
    EXPECT(out[i] == M * i + M * (M - 1) / 2);

  // What is read afterwards is the last iteration's value.
  int kept = -1;
#pragma omp target map(kept, j)
  {
    // CHECK-DAG: forgotten-private.c:[[#@LINE+1]]:{{.*}}'kept' is shared{{.*}}made it private
#pragma omp parallel for
    for (i = 0; i < N; i++) {
      if (i % 2)
        kept = 3 * i;
      else
        kept = -i;
      for (j = 0; j < i % M; j++)
        a[i][j] = kept;
    }
    out[0] = kept;
  }
  EXPECT(kept == 3 * (N - 1) && out[0] == kept && j == (N - 1) % M);
  for (i = 0; i < N; i++)
    EXPECT(i % M == 0 || a[i][i % M - 1] == (i % 2 ? 3 * i : -i));

  // Only some iterations write these: a temporary, and a flag that must stay shared.
  int temporary = -1, found = 0, missed = 7;
  // CHECK-DAG: forgotten-private.c:[[#@LINE+1]]:{{.*}}'temporary' is shared{{.*}}made it private
#pragma omp target teams distribute parallel for map(temporary, found, missed)
  for (i = 0; i < N; i++) {
    if (i % 3 == 0) {
      temporary = i;
      for (j = 0; j < M; j++)
        a[i][j] = temporary;
    }
    if (i == 123)
      found = i;
    if (out[i] == -12345)
      missed = 0;
  }
  EXPECT(found == 123 && missed == 7 && temporary % 3 == 0);
  for (i = 0; i < N; i += 3)
    EXPECT(a[i][0] == i && a[i][M - 1] == i);

  int *row, k;
#pragma omp target teams distribute
  for (i = 0; i < N; i++) {
    row = a[i];
    // CHECK-DAG: forgotten-private.c:[[#@LINE+1]]:{{.*}}'k' is shared{{.*}}made it private
#pragma omp parallel for
    for (j = 0; j < M; j++) {
      row[j] = 0;
      for (k = 0; k < j; k++)
        row[j] += i;
    }
  }
  for (i = 0; i < N; i++)
    for (j = 0; j < M; j++)
      EXPECT(a[i][j] == i * j);
}
