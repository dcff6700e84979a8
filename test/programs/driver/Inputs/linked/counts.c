#include "check.h"

#include <dlfcn.h>

void advance(void);
int counted(void);

int main(int argc, char **argv) {
  advance();
  if (argc > 1) {
    void *library = dlopen(argv[1], RTLD_NOW);
    EXPECT(library != NULL && dlclose(library) == 0);
  }
  advance();
  int count = 0;
#pragma omp target map(from : count)
  count = counted();
  EXPECT(count == 2);
}
