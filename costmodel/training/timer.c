// Times the versions of one generated nest.
//
// Its input is the number of arrays and a letter for the type of each, and then, from small to
// large, lists of four sizes followed by the arrays' lengths. It prints the number of a version,
// that of a list, and the seconds of one call.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

typedef double Version(const int *sizes, void **arrays);
/// They end with a null. The host's comes last, since its threads spin on after a loop.
extern Version *const versions[];

enum { mostArrays = 32, mostLists = 32, sizeCount = 4, mostCalls = 9 };
static const double enoughSeconds = 0.004, tooManySeconds = 0.05;

typedef struct {
  int sizes[sizeCount];
  size_t lengths[mostArrays];
} List;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void *filled(char type, size_t length) {
  void *array = malloc(length * (type == 'd' ? sizeof(double) : sizeof(int)));
  if (array == NULL)
    abort();
  for (size_t i = 0; i < length; i++) {
    unsigned bits = (unsigned)i * 2654435761U;
    bits = (bits ^ bits >> 15) * 2246822519U;
    double nearOne = 0.5 + (bits >> 22) / 1024.0;
    if (type == 'd')
      ((double *)array)[i] = nearOne;
    else if (type == 'f')
      ((float *)array)[i] = (float)nearOne;
    else
      ((unsigned *)array)[i] = type == 'u' ? bits : bits >> 30;
  }
  return array;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

double __oclrt_startup_seconds(void);

static double timeCall(Version *version, const List *list, void **arrays) {
  double start = now() - __oclrt_startup_seconds();
  version(list->sizes, arrays);
  return now() - __oclrt_startup_seconds() - start;
}

static double medianSeconds(Version *version, const List *list, void **arrays) {
  double seconds[mostCalls], total = 0;
  int calls = 0;
  while (calls < mostCalls && (total < enoughSeconds || (calls < 2 && total < tooManySeconds)))
    total += seconds[calls++] = timeCall(version, list, arrays);
  qsort(seconds, (size_t)calls, sizeof *seconds, compare);
  return seconds[(calls - 1) / 2];
}

/// With an argument, it only builds the kernels.
int main(int argc, char **argv) {
  (void)argv;
  static List lists[mostLists];
  char types[mostArrays + 1];
  size_t longest[mostArrays] = {0};
  int arrayCount = 0, listCount = 0;
  if (scanf("%d %32s", &arrayCount, types) != 2)
    return 1;
  for (List *list = lists; listCount < (argc > 1 ? 1 : mostLists); list++, listCount++) {
    int *sizes = list->sizes;
    if (scanf("%d %d %d %d", sizes, sizes + 1, sizes + 2, sizes + 3) != sizeCount)
      break;
    for (int i = 0; i < arrayCount; i++)
      if (scanf("%zu", &list->lengths[i]) == 1 && list->lengths[i] > longest[i])
        longest[i] = list->lengths[i];
  }
  void *arrays[mostArrays];
  for (int i = 0; i < arrayCount; i++)
    arrays[i] = filled(types[i], longest[i]);

  for (int version = 0; versions[version] != NULL; version++) {
    double seconds = 0;
    for (int list = 0; list < listCount && seconds < tooManySeconds; list++) {
      seconds = medianSeconds(versions[version], &lists[list], arrays);
      printf("%d %d %.9f\n", version, list, seconds);
    }
  }
  return 0;
}
