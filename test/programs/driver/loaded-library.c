// RUN: %aclang %offload -fPIC -shared %S/Inputs/add.c -o %t.so
// RUN: %aclang -I %checkout/test/support %s -o %t && %on-device %t %t.so
// A program that knows nothing of offloading loads a library that does, drops it and loads it again.
#include "check.h"

#include <dlfcn.h>

int main(int argc, char **argv) {
  int values[10] = {0};
  for (int round = 1; round <= 2; round++) {
    void *library = dlopen(argv[argc - 1], RTLD_NOW);
    EXPECT(library != NULL);
    void (*add)(int *, int, int) = dlsym(library, "add");
    add(values, 10, 1);
    EXPECT(values[9] == 9 * round);
    EXPECT(dlclose(library) == 0);
  }
}
