// The source of image-v5.o. Never rebuild that object: it stands for those that users have kept.
// It was made with: aclang -O2 -fopenmp-targets=spir64 -foffload-check -c image-v5.c

int lastSquare(int count, int mapped, int *a) {
#pragma omp target teams distribute parallel for map(to : a[0 : mapped])
  for (int i = 0; i < count; i++)
    a[i] = i * i;
  return a[count - 1];
}
