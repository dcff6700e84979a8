#include <omp.h>

extern "C" void checkRegions();

int main() {
  checkRegions();
  int isHost = 1;
#pragma omp target map(isHost)
  isHost = omp_is_initial_device();
  return isHost != 0 || omp_get_num_devices() < 1;
}
