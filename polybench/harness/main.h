// The command line of a kernel's program, and the check of its result.
#pragma once

#include "trial.h"

#include <string.h>

static void run(Trial *trial);
static void runSequentially(Trial *trial);

static const char usage[] =
    "\n  --size PRESET    mini, small, medium, large (the default) or extralarge"
    "\n  --scale FACTOR   multiply every large size by this, at most 100"
    "\n  --repeats N      report the best of up to N runs (default: 3)"
    "\n  --save FILE      write the result"
    "\n  --expect FILE    check against a saved result, in place of a sequential run"
    "\n  --no-check       check nothing, and so hold one copy of the data only";

typedef struct {
  double scale;
  int repeats;
  const char *savePath, *expectPath;
  bool checks;
} Options;

static double parseNumber(const char *text, double least, double most) {
  char *end = NULL;
  double value = strtod(text, &end);
  if (end == text || *end != '\0' || !(value >= least && value <= most))
    fail("a number is not understood; the options are:", usage);
  return value;
}

static double scaleOfPreset(const char *name) {
  static const char *const names[] = {"mini", "small", "medium", "large", "extralarge"};
  static const double scales[] = {0.02, 0.06, 0.2, 1, 2};
  for (size_t i = 0; i < sizeof scales / sizeof *scales; i++)
    if (strcmp(name, names[i]) == 0)
      return scales[i];
  fail("a size is not understood; the options are:", usage);
}

static Options parseOptions(char **words) {
  Options options = {.scale = 1, .repeats = 3, .checks = true};
  for (; *words != NULL; words++) {
    bool hasValue = words[1] != NULL;
    if (strcmp(*words, "--no-check") == 0)
      options.checks = false;
    else if (hasValue && strcmp(*words, "--size") == 0)
      options.scale = scaleOfPreset(*++words);
    else if (hasValue && strcmp(*words, "--scale") == 0)
      options.scale = parseNumber(*++words, 0, 100);
    else if (hasValue && strcmp(*words, "--repeats") == 0)
      options.repeats = (int)parseNumber(*++words, 1, 1e6);
    else if (hasValue && strcmp(*words, "--save") == 0)
      options.savePath = *++words;
    else if (hasValue && strcmp(*words, "--expect") == 0)
      options.expectPath = *++words;
    else
      fail("an option is not understood; the options are:", usage);
  }
  return options;
}

static void saveOutputs(const Trial *trial, const char *path) {
  FILE *file = fopen(path, "wb");
  bool isWritten = file != NULL;
  for (const Array *array = trial->arrays; array < trial->arrays + trial->arrayCount; array++)
    if (isWritten && array->role == Output)
      isWritten = fwrite(array->values, 1, array->bytes, file) == array->bytes;
  if (!isWritten || fclose(file) != 0)
    fail("cannot write", path);
}

static void loadOutputs(Trial *trial, const char *path) {
  FILE *file = fopen(path, "rb");
  bool isRead = file != NULL;
  for (Array *array = trial->arrays; array < trial->arrays + trial->arrayCount; array++)
    if (isRead && array->role == Output)
      isRead = fread(array->values, 1, array->bytes, file) == array->bytes;
  if (!isRead || fgetc(file) != EOF)
    fail("cannot read a result of this size from", path);
  fclose(file);
}

/// The tolerance allows for another order of summation and for fused multiply-adds. It follows the
/// largest element, because cancellation leaves a small one with few correct digits.
static size_t countDifferences(const Array *actual, const Array *expected) {
  double tolerance = expected->contents == Integers ? 0 : sizeof(Real) == 8 ? 1e-11 : 1e-4;
  double largest = 0;
  for (size_t i = 0; i < expected->count; i++)
    if (fabs(elementOf(expected, i)) > largest)
      largest = fabs(elementOf(expected, i));
  size_t differences = 0;
  for (size_t i = 0; i < expected->count; i++)
    differences += !(isfinite(largest) &&
                     fabs(elementOf(actual, i) - elementOf(expected, i)) <= tolerance * largest);
  return differences;
}

static bool check(const Trial *trial, const char *expectPath) {
  // With no repeats, the run only makes the arrays.
  Trial reference = {.scale = trial->scale, .repeatsWanted = expectPath != NULL ? 0 : 1};
  runSequentially(&reference);
  if (expectPath != NULL)
    loadOutputs(&reference, expectPath);
  size_t differences = 0, total = 0;
  for (int i = 0; i < trial->arrayCount; i++)
    if (trial->arrays[i].role == Output) {
      differences += countDifferences(&trial->arrays[i], &reference.arrays[i]);
      total += trial->arrays[i].count;
    }
  freeArrays(&reference);
  printf("check: %s, %zu of %zu elements differ\n", differences > 0 ? "FAILED" : "passed",
         differences, total);
  return differences == 0;
}

static void report(const Trial *trial) {
  printf("size: %d", trial->extents[0]);
  for (int i = 1; i < trial->extentCount; i++)
    printf(" x %d", trial->extents[i]);
  size_t bytes = 0;
  for (int i = 0; i < trial->arrayCount; i++)
    bytes += trial->arrays[i].bytes;
  printf("\nbytes: %zu\n", bytes);
  printf("repeats: %d\nseconds: %.9f\n", trial->repeats, trial->bestSeconds);
#ifdef BLAS_KERNEL
  printf("library: %s, %d threads\n", openblas_get_corename(), openblas_get_num_threads());
#endif
}

int main(int argc, char **argv) {
  Options options = parseOptions(argv + (argc > 0));
  Trial trial = {.scale = options.scale, .repeatsWanted = options.repeats};
  run(&trial);
  report(&trial);
  if (options.savePath != NULL)
    saveOutputs(&trial, options.savePath);
  bool isRight = !options.checks || check(&trial, options.expectPath);
  freeArrays(&trial);
  return isRight ? 0 : 1;
}
