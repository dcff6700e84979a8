#include "check.h"

#include <dlfcn.h>

// Each round passes only if the library's device variables start afresh.
int main(int argc, char **argv) {
  for (int round = 0; round < 2; round++) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    EXPECT(library != NULL);
    ((void (*)(void))dlsym(library, "checkRegions"))();
    EXPECT(dlclose(library) == 0);
  }
}
