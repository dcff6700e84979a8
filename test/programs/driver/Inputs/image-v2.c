// The source of image-v2.o. Never rebuild that object: it stands for those that users have kept.
// It was made with: aclang -O2 -fopenmp-targets=spir64 -c image-v2.c

struct Range {
  int low, high;
};

#pragma omp declare target
static int offset = 3;
int weight(int i);
int clamp(const struct Range *range, int x) {
  x += offset;
  return x < range->low ? range->low : x > range->high ? range->high : x;
}
#pragma omp end declare target

void setOffset(int value) {
#pragma omp target
  offset = value;
}

long weighedSum(int n) {
  long sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
  for (int i = 0; i < n; i++)
    sum += weight(i) + offset;
  return sum;
}
