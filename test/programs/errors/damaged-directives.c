// RUN: not timeout 60 %aclang %offload -fopenacc -fhmpp -fmic-offload -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=error:
// Clang's parser would crash on these, or never end.
// clang-format off

void brackets(int *a, int n) {
  // CHECK: damaged-directives.c:[[#@LINE+1]]:49: error: this bracket has no matching ')'
#pragma omp metadirective when(user = {condition(n > 1} : target parallel for) default(nothing)
  for (int i = 0; i < n; i++) a[i] = i;
  // CHECK: damaged-directives.c:[[#@LINE+1]]:31: error: this bracket has no matching ')'
#pragma omp metadirective when(device = {kind(host)} : parallel for
  for (int i = 0; i < n; i++) a[i] = i;
}

#pragma hmpp fill codelet, target=CUDA, args[a].size=::
void fill(int n, int *a) { for (int i = 0; i < n; i++) a[i] = i; }

void scopes(int *a, int n) {
  // CHECK: damaged-directives.c:[[#@LINE+1]]:[[#]]: error: in C, an expression cannot start with '::'
#pragma hmpp fill callsite
  fill(n, a);
}

void conditions(int *a) {
  // CHECK: damaged-directives.c:[[#@LINE+1]]:[[#]]: error: in C, an expression cannot start with '::'
#pragma omp target map(a[0:1]) if((::))
  a[0] = 1;
  // CHECK: damaged-directives.c:[[#@LINE+1]]:[[#]]: error: in C, an expression cannot start with '::'
#pragma acc serial copy(a[0:1]) if(sizeof ::)
  a[0] = 1;
  // CHECK: damaged-directives.c:[[#@LINE+1]]:[[#]]: error: in C, an expression cannot start with '::'
#pragma offload target(mic) inout(a : length(1)) if(::)
  a[0] = 1;
}
