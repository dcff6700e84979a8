// RUN: %aclang %offload -DNAME=twice -DFACTOR=2 -c %s -o %t.twice.o
// RUN: %aclang %offload -DNAME=thrice -DFACTOR=3 -c %s -o %t.thrice.o
// RUN: %aclang %offload %s %t.twice.o %t.thrice.o -o %t && %on-device %t
// Two regions with the same file, function and line keep their own kernels.
#ifdef NAME

static int scaled(int value) {
#pragma omp target map(tofrom : value)
  value *= FACTOR;
  return value;
}

int NAME(int value) { return scaled(value); }

#else

int twice(int), thrice(int);

int main(void) { return twice(5) != 10 || thrice(5) != 15; }

#endif
