// One kernel's arrays and the timing of its repeats.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <tgmath.h>
#include <time.h>

#ifdef SINGLE_PRECISION
typedef float Real;
#else
typedef double Real;
#endif

enum { MaxArrays = 12, MaxExtents = 8 };

/// Once the repeats have taken this long, no further one starts.
static const double patienceSeconds = 2;

typedef enum { Input, Output, Scratch } Role;

/// What an array starts with.
typedef enum {
  Fractions, ///< In [0, 1).
  Dominant,  ///< Those, with a diagonal that outweighs its row: elimination needs no pivoting.
  Tiny,      ///< Their sum is below one half.
  Integers,  ///< Of type `int`, in [0, 1000).
} Contents;

typedef struct {
  Role role;
  Contents contents;
  size_t count, columns, bytes;
  void *values;
} Array;

static double elementOf(const Array *array, size_t i) {
  return array->contents == Integers ? (double)((int *)array->values)[i]
                                     : ((Real *)array->values)[i];
}

typedef struct {
  double scale;
  int repeatsWanted;

  int extents[MaxExtents], extentCount;
  Array arrays[MaxArrays];
  int arrayCount;

  int repeats;
  double startedAt, bestSeconds, totalSeconds;
} Trial;

static _Noreturn void fail(const char *problem, const char *subject) {
  fprintf(stderr, "error: %s %s\n", problem, subject);
  exit(2);
}

/// A problem size. It is odd at every scale, so that no tile or vector divides it.
static int extent(Trial *trial, int atFullScale) {
  return trial->extents[trial->extentCount++] = (int)(atFullScale * trial->scale) | 1;
}

static void *arrayOf(Trial *trial, Role role, Contents contents, int rows, int columns) {
  size_t count = (size_t)rows * columns;
  size_t bytes = count * (contents == Integers ? sizeof(int) : sizeof(Real));
  void *values = calloc(bytes, 1);
  if (values == NULL)
    fail("out of memory;", "try a smaller --scale");
  trial->arrays[trial->arrayCount++] = (Array){role, contents, count, columns, bytes, values};
  return values;
}

static inline void *matrix(Trial *trial, Role role, int rows, int columns) {
  return arrayOf(trial, role, Fractions, rows, columns);
}

static inline Real *vector(Trial *trial, Role role, int length) {
  return matrix(trial, role, 1, length);
}

static void freeArrays(Trial *trial) {
  while (trial->arrayCount > 0)
    free(trial->arrays[--trial->arrayCount].values);
}

/// Gives the same values every time, with no pattern that could hide a wrong subscript.
static void fillArrays(Trial *trial) {
  uint64_t state = 1;
  for (Array *array = trial->arrays; array < trial->arrays + trial->arrayCount; array++)
    for (size_t i = 0; i < array->count; i++) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      double value = (double)(state >> 11) * 0x1p-53;
      if (array->contents == Dominant && i % (array->columns + 1) == 0)
        value += (double)array->columns;
      if (array->contents == Tiny)
        value /= 2.0 * (double)array->count;
      if (array->contents == Integers)
        ((int *)array->values)[i] = (int)(1000 * value);
      else
        ((Real *)array->values)[i] = (Real)value;
    }
}

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static bool startRepeat(Trial *trial) {
  if (trial->repeats == trial->repeatsWanted || trial->totalSeconds > patienceSeconds)
    return false;
  fillArrays(trial);
  trial->startedAt = now();
  return true;
}

static void endRepeat(Trial *trial) {
  double seconds = now() - trial->startedAt;
  if (trial->repeats++ == 0 || seconds < trial->bestSeconds)
    trial->bestSeconds = seconds;
  trial->totalSeconds += seconds;
}
