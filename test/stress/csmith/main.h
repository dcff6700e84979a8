/* Follows a Csmith program, and runs it in a region. */
#undef main
#undef printf
#ifdef _OPENMP
#pragma omp end declare target
#endif

int main(void) {
  uint64_t result = 0;
#pragma omp target map(from : result)
  {
    program();
    result = checksum;
  }
  printf("%016lx\n", result);
}
