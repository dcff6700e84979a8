// Runs one region twice, checks its values, and prints where it ran.
#include <omp.h>
#include <stdio.h>

int main(void) {
  int values[100] = {0}, onHost = -1;
  for (int round = 0; round < 2; round++) {
#pragma omp target teams distribute parallel for map(tofrom : values) map(from : onHost)
    for (int i = 0; i < 100; i++) {
      values[i] += i;
      if (i == 0)
        onHost = omp_is_initial_device();
    }
  }
  for (int i = 0; i < 100; i++)
    if (values[i] != 2 * i)
      return 2;
  printf("ran on the %s, with %d devices\n", onHost ? "host" : "device", omp_get_num_devices());
}
