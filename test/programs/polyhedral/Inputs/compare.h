/// Compares offloaded loop nests with the same nests run sequentially.
///
/// A test is compiled twice and linked into one program. Without directives, its nests are the
/// reference. Each nest is a function of three sizes that takes its data from ARRAY:
///
///   static void scale(int n, int m, int p) { double *a = ARRAY(double, n); ... }
///   NESTS(NEST(scale));
///   SIZES({0}, {1}, {17});
///
/// The program runs all the nests at each size in turn, so the end of its log shows every nest at
/// the last size. With an argument, it runs only the nests whose names start with that.
#pragma once

#include <stddef.h>

typedef struct {
  const char *name;
  void (*run)(int n, int m, int p);
} Nest;

typedef struct {
  int n, m, p;
} Sizes;

/// An array of small integers that is on the device. Margins on both sides catch stray stores.
#define ARRAY(type, count)                                                                         \
  ({                                                                                               \
    size_t length = (size_t)(count) + 2 * Margin;                                                  \
    type *block = allocate(length, sizeof(type));                                                  \
    for (size_t at = 0; at < length; at++)                                                         \
      block[at] = (type)nextValue();                                                               \
    sendLastArray();                                                                               \
    (void *)(block + Margin);                                                                      \
  })

#define NEST(function) {#function, function}

enum { Margin = 32 };

void *allocate(size_t count, size_t elementSize);
/// From -3 to 4, so that sums and products are exact.
int nextValue(void);
void sendLastArray(void);
/// Adds a value that the host holds to what is compared.
void result(double value);

extern const Nest referenceNests[];

#if !defined(_OPENMP) && !defined(_OPENACC)
#define NESTS(...) const Nest referenceNests[] = {__VA_ARGS__}
#define SIZES(...) extern const Sizes sizes[]
#else
#define NESTS(...) const Nest offloadedNests[] = {__VA_ARGS__, {NULL, NULL}}
#define SIZES(...) const Sizes sizes[] = {__VA_ARGS__, {-1}}

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

extern const Nest offloadedNests[];
extern const Sizes sizes[];

typedef struct {
  char *bytes;
  size_t count, elementSize;
  bool isMapped;
} Array;

typedef struct {
  bool isOffloaded;
  unsigned seed;
  int arrayCount;
  Array arrays[16];
} Run;

static Run current;

void *allocate(size_t count, size_t elementSize) {
  char *bytes = malloc(count * elementSize);
  current.arrays[current.arrayCount++] = (Array){bytes, count, elementSize, false};
  return bytes;
}

int nextValue(void) {
  current.seed = current.seed * 1664525 + 1013904223;
  return (int)(current.seed >> 29) - 3;
}

void sendLastArray(void) {
  Array *array = &current.arrays[current.arrayCount - 1];
  char *data = array->bytes;
  size_t size = array->count * array->elementSize;
  array->isMapped = current.isOffloaded;
  if (array->isMapped) {
#pragma omp target enter data map(to : data[0 : size])
#pragma acc enter data copyin(data[0 : size])
  }
}

void result(double value) { *(double *)allocate(1, sizeof value) = value; }

static Run runNest(const Nest *nest, Sizes at, bool isOffloaded) {
  current = (Run){.isOffloaded = isOffloaded, .seed = 1};
  nest->run(at.n, at.m, at.p);
  for (const Array *array = current.arrays; array < current.arrays + current.arrayCount; array++) {
    char *data = array->bytes;
    size_t size = array->count * array->elementSize;
    if (array->isMapped) {
#pragma omp target exit data map(from : data[0 : size])
#pragma acc exit data copyout(data[0 : size])
    }
  }
  return current;
}

/// The first element whose bits differ, or the count.
static size_t firstDifference(const Array *a, const Array *b) {
  size_t byte = 0;
  while (byte < a->count * a->elementSize && a->bytes[byte] == b->bytes[byte])
    byte++;
  return byte / a->elementSize;
}

static bool agrees(int nest, Sizes at) {
  Run expected = runNest(&referenceNests[nest], at, false);
  Run actual = runNest(&offloadedNests[nest], at, true);
  bool same = true;
  for (int i = 0; i < actual.arrayCount; i++) {
    const Array *array = &actual.arrays[i];
    size_t element = firstDifference(array, &expected.arrays[i]);
    if (element < array->count) {
      printf("%s(%d, %d, %d): array or result %d differs at element %td\n",
             offloadedNests[nest].name, at.n, at.m, at.p, i,
             (ptrdiff_t)element - (array->isMapped ? Margin : 0));
      same = false;
    }
    free(array->bytes);
    free(expected.arrays[i].bytes);
  }
  return same;
}

int main(int argc, char **argv) {
  const char *prefix = argc > 1 ? argv[1] : "";
  int failures = 0;
  for (const Sizes *at = sizes; at->n >= 0; at++)
    for (int nest = 0; offloadedNests[nest].name != NULL; nest++)
      if (strncmp(offloadedNests[nest].name, prefix, strlen(prefix)) == 0)
        failures += !agrees(nest, *at);
  return failures != 0;
}
#endif
