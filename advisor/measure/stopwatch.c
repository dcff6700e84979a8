// Linked into the programs that `aclang-advisor --measure` builds.
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#ifdef __cplusplus
extern "C" {
#endif

double __oclrt_startup_seconds(void);
int omp_get_thread_num(void);

enum { slots = 4096 };
static int choices[slots];
static double seconds[slots], firstSeconds[slots];
static long executions[slots];

int aclang_choice(int slot) { return choices[slot]; }

/// It stands still while the runtime opens a device or builds kernels.
double aclang_clock(void) {
  struct timespec now;
  timespec_get(&now, TIME_UTC);
  return (double)(now.tv_sec % 1000000) + 1e-9 * (double)now.tv_nsec - __oclrt_startup_seconds();
}

void aclang_charge(int slot, double start) {
  if (omp_get_thread_num() != 0)
    return;
  (executions[slot]++ == 0 ? firstSeconds : seconds)[slot] += aclang_clock() - start;
}

/// The first execution also starts threads and touches new pages, so it counts only if it is alone.
static double totalOf(int slot) {
  double count = (double)executions[slot];
  return count > 1 ? seconds[slot] * count / (count - 1) : firstSeconds[slot];
}

__attribute__((constructor(101))) static void readChoices(void) {
  char *rest = getenv("ACLANG_STOPWATCH_CHOICES");
  for (int slot = 0; rest != NULL && *rest != '\0' && slot < slots; ++slot)
    choices[slot] = (int)strtol(rest, &rest, 10);
}

__attribute__((destructor)) static void writeTimes(void) {
  const char *path = getenv("ACLANG_STOPWATCH_TIMES");
  FILE *file = path != NULL ? fopen(path, "w") : NULL;
  if (file == NULL)
    return;
  for (int slot = 0; slot < slots; ++slot)
    if (executions[slot] > 0)
      fprintf(file, "%d %ld %lld\n", slot, executions[slot], (long long)(1e9 * totalOf(slot)));
  fclose(file);
}

#ifdef __cplusplus
}
#endif
