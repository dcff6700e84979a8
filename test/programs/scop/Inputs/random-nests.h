// NEST defines a nest twice, once as a scop, and a function that compares the two to the bit.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#ifndef LARGEST
#define LARGEST 37
#endif

// In the last case, `c` is `a` again.
static const int sizes[][3] = {{0, 3},   {1, 1},    {5, 0}, {9, 18}, {LARGEST, LARGEST - 6},
                               {16, 16}, {12, 9, 1}};

#define PARAMETERS(T) int n, int m, int width, T(*a)[width], T(*b)[width], T(*c)[width], T *v

#define NEST(number, T, ...)                                                                       \
  static T sequential##number(PARAMETERS(T)) {                                                     \
    T s = 1;                                                                                       \
    __VA_ARGS__                                                                                    \
    return s;                                                                                      \
  }                                                                                                \
  static T scop##number(PARAMETERS(T)) {                                                           \
    T s = 1;                                                                                       \
    _Pragma("scop") __VA_ARGS__ _Pragma("endscop") return s;                                       \
  }                                                                                                \
  static void compare##number(void) {                                                              \
    for (size_t k = 0; k < sizeof sizes / sizeof *sizes; k++) {                                    \
      int n = sizes[k][0], m = sizes[k][1], width = (n > m ? n : m) + 8, area = width * width;     \
      T *data[2];                                                                                  \
      for (int run = 0; run < 2; run++) {                                                          \
        T *all = data[run] = malloc(4 * area * sizeof(T)), *a = all + 2 * width + 2;               \
        for (int i = 0; i < 4 * area; i++)                                                         \
          all[i] = (T)(i * 7919u % 1009) / 100;                                                    \
        all[0] = (run ? scop##number : sequential##number)(                                        \
            n, m, width, (void *)a, (void *)(a + area), (void *)(sizes[k][2] ? a : a + 2 * area),  \
            a + 3 * area);                                                                         \
      }                                                                                            \
      for (int i = 0; i < 4 * area; i++)                                                           \
        if (memcmp(&data[0][i], &data[1][i], sizeof(T)) != 0 &&                                    \
            (data[0][i] == data[0][i] || data[1][i] == data[1][i])) {                              \
          fprintf(stderr, "nest %d differs at n = %d, m = %d, element %d\n", number, n, m, i);     \
          exit(1);                                                                                 \
        }                                                                                          \
      free(data[0]);                                                                               \
      free(data[1]);                                                                               \
    }                                                                                              \
  }
