void add(int *values, int count, int amount) {
#pragma omp target teams distribute parallel for map(tofrom : values[0 : count])
  for (int i = 0; i < count; i++)
    values[i] += amount * i;
}
