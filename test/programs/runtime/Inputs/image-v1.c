// The source of image-v1.o. Never rebuild that object: it stands for those that users have kept.
// It was made with: aclang -O2 -fopenmp-targets=spir64 -c image-v1.c

#pragma omp declare target
int offset = 3;
#pragma omp end declare target

long relax(int n, int steps, int *a) {
  long sum = 0;
#pragma omp target map(tofrom : a[0 : n], sum)
  for (int step = 0; step < steps; step++) {
#pragma omp parallel for reduction(+ : sum)
    for (int i = 0; i < n; i++)
      sum += a[i] += offset;
  }
  return sum;
}
