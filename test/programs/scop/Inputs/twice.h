// TWICE defines a nest once for the host and once as a scop. SAME runs both on equal memory.
#include "check.h"

#include <string.h>

enum { Words = 1 << 16 };
static unsigned memory[2][Words];

#define TWICE(name, parameters, ...)                                                               \
  static void name##_host parameters { __VA_ARGS__ }                                               \
  static void name##_scop parameters { _Pragma("scop") __VA_ARGS__ _Pragma("endscop") }

// The arguments can use `base`.
#define SAME(name, ...)                                                                            \
  do {                                                                                             \
    for (unsigned i = 0; i < Words; i++)                                                           \
      memory[0][i] = memory[1][i] = i * 2654435761u >> 20;                                         \
    unsigned *base = memory[0];                                                                    \
    name##_host(__VA_ARGS__);                                                                      \
    base = memory[1];                                                                              \
    name##_scop(__VA_ARGS__);                                                                      \
    EXPECT(memcmp(memory[0], memory[1], sizeof *memory) == 0);                                     \
  } while (0)
