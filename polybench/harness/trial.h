// One kernel's arrays and the timing of its repeats.
#pragma once

#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { MaxArrays = 8, MaxExtents = 8 };

/// Once the repeats have taken this long, no further one starts.
static const double patienceSeconds = 2;

typedef enum { Input, Output, Scratch } Role;

typedef struct {
  Role role;
  size_t count;
  double *values;
} Array;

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

static void *matrix(Trial *trial, Role role, int rows, int columns) {
  size_t count = (size_t)rows * columns;
  double *values = calloc(count, sizeof *values);
  if (values == NULL)
    fail("out of memory;", "try a smaller --scale");
  trial->arrays[trial->arrayCount++] = (Array){role, count, values};
  return values;
}

static inline double *vector(Trial *trial, Role role, int length) {
  return matrix(trial, role, 1, length);
}

static void freeArrays(Trial *trial) {
  while (trial->arrayCount > 0)
    free(trial->arrays[--trial->arrayCount].values);
}

/// Gives the same values in [0, 1) every time, with no pattern that could hide a wrong subscript.
static void fillArrays(Trial *trial) {
  uint64_t state = 1;
  for (Array *array = trial->arrays; array < trial->arrays + trial->arrayCount; array++)
    for (size_t i = 0; i < array->count; i++) {
      state = state * 6364136223846793005U + 1442695040888963407U;
      array->values[i] = (double)(state >> 11) * 0x1p-53;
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
