// RUN: not %aclang -fscop -c %s -o %t.o -DNESTED 2>&1 | FileCheck %s --check-prefix=NESTED
// RUN: not %aclang -fscop -c %s -o %t.o -DSTRAY 2>&1 | FileCheck %s --check-prefix=STRAY
// RUN: not %aclang -fscop -c %s -o %t.o -DOPEN 2>&1 | FileCheck %s --check-prefix=OPEN
// RUN: not %aclang -fscop -c %s -o %t.o -DSHADOW 2>&1 | FileCheck %s --check-prefix=SHADOW
// RUN: not %aclang -fscop -c %s -o %t.o -DBODY 2>&1 | FileCheck %s --check-prefix=BODY
int x;

void f(int n, int *a, int *b) {
#if defined(NESTED)
#pragma scop
  // NESTED: scops.c:[[@LINE+1]]:{{.*}}a scop cannot start inside another
#pragma scop
  a[0] = 1;
#pragma endscop
#elif defined(STRAY)
  // STRAY: scops.c:[[@LINE+1]]:{{.*}}this 'endscop' ends no scop
#pragma endscop
#elif defined(OPEN)
  // OPEN: scops.c:[[@LINE+1]]:{{.*}}this scop has no '#pragma endscop'
#pragma scop
  a[0] = 1;
#elif defined(SHADOW)
  // SHADOW: scops.c:[[@LINE+1]]:{{.*}}'x' is declared in this scop and used after it
#pragma scop
  int x = 1;
#pragma endscop
  a[0] = x;
#elif defined(BODY)
  if (n > 0)
  // BODY: scops.c:[[@LINE+1]]:{{.*}}add braces
#pragma scop
    a[0] = 1;
  a[1] = 2;
#pragma endscop
#endif
}
