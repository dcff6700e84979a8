#pragma omp declare target
static int count;
int step = 1;
int counted(void) { return count; }
#pragma omp end declare target

void advance(void) {
#pragma omp target
  count += step;
}
