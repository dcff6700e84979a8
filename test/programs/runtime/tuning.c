// A plan's tile sizes can be printed, saved, fed back and searched. Any values give the same result.
// RUN: %aclang -O2 %offload %s -o %t
// RUN: env ACLANG_SAVE_TUNING=%t.json %on-device --tuned %t 2>&1 | FileCheck %s --check-prefix=OWN
// RUN: FileCheck %s --check-prefix=SAVED < %t.json
// RUN: env ACLANG_TUNING=%t.json ACLANG_SAVE_TUNING=%t.again %t 2>&1 | count 0
// RUN: diff %t.json %t.again

// RUN: sed 's|FILE|%s|' %S/Inputs/tuning-v1.json > %t.given
// RUN: env ACLANG_TUNING=%t.given %on-device --tuned %t 2>&1 | FileCheck %s --check-prefix=GIVEN
// RUN: sed 's/": 7/": 1073741824/' %t.given > %t.huge
// RUN: env ACLANG_TUNING=%t.huge %on-device --tuned %t

// RUN: %aclang --tune=%t.best %t 2>&1 | FileCheck %s --check-prefix=TUNE
// RUN: env ACLANG_TUNING=%t.best %t 2>&1 | count 0
#include "check.h"

enum { N = 90 };
static int a[N][N], c[N][N];

int main(void) {
  for (int i = 0; i < N * N; i++)
    a[i / N][i % N] = i % 11;
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < N; i++)
    for (int j = 0; j < N; j++)
      for (int k = 0; k < N; k++)
        c[i][j] += a[i][k] * a[k][j];
  for (int i = 0; i < N * N; i++) {
    for (int k = 0; k < N; k++)
      c[i / N][i % N] -= a[i / N][k] * a[k][i % N];
    EXPECT(c[i / N][i % N] == 0);
  }
}

// OWN-DAG: tuning.c:23: 23.1.tile.i = {{[0-9]+$}}
// OWN-DAG: tuning.c:23: 23.1.depth = 90
// SAVED: "format": "aclang-tuning",
// SAVED-NEXT: "version": 1,
// SAVED: "line": 23,
// SAVED: "23.1.depth": 90,
// GIVEN-DAG: tuning.c:23: 23.1.tile.i = 7, from
// GIVEN-DAG: tuning.c:23: 23.1.depth = 1, from
// GIVEN-DAG: tuning.c:23: 23.1.tile.j = {{[0-9]+$}}
// GIVEN-DAG: warning: '{{.*}}' was made for 'another device'
// GIVEN-DAG: warning: this run had no use for 1 of the parameters in '{{.*}}', such as '23.9.tile.x'
// TUNE: trial 1
// TUNE: tuning.c:23: {{no faster parameters|.* times as fast}}

// RUN: sed 's/": 7/": 0/' %t.given > %t.bad
// RUN: not env ACLANG_TUNING=%t.bad %t 2>&1 | FileCheck %s --check-prefix=ZERO
// ZERO: error: ACLANG_TUNING={{.*}} cannot be used: '23.1.tile.i' must be a whole number from 1
// RUN: sed 's/"version": 1/"version": 2/' %t.given > %t.bad
// RUN: not env ACLANG_TUNING=%t.bad %t 2>&1 | FileCheck %s --check-prefix=NEWER
// NEWER: it has format 2, and this version of aclang reads up to format 1
// RUN: head -c 100 %t.given > %t.bad
// RUN: not env ACLANG_TUNING=%t.bad %t 2>&1 | FileCheck %s --check-prefix=CUT
// CUT: cannot be used: it is damaged
// RUN: not env ACLANG_TUNING=%t.missing %t 2>&1 | FileCheck %s --check-prefix=MISSING
// MISSING: cannot be used: it cannot be read
// RUN: not %aclang --tune=%t.best true 2>&1 | FileCheck %s --check-prefix=PLAIN
// PLAIN: reported no parameters
// RUN: not %aclang --tune=%t.best false 2>&1 | FileCheck %s --check-prefix=FAILS
// FAILS: failed: status 1

// UNSUPPORTED: sanitized
