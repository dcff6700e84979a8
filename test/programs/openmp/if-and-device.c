// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// 'if' and 'device' choose where a region runs; 'if(parallel:)' only how many threads run it.
#include "check.h"
#include <omp.h>

int main(int argc, char **argv) {
  int onHost = -1, number = -1;
  for (int offload = 0; offload < 2; offload++) {
#pragma omp target if (offload) map(from : onHost)
    onHost = omp_is_initial_device();
    EXPECT(onHost == !offload);
  }

  int last = omp_get_num_devices() - 1;
#pragma omp target device(last) map(from : onHost, number)
  onHost = omp_is_initial_device(), number = omp_get_device_num();
  EXPECT(!onHost && number == last);
#pragma omp target device(omp_get_initial_device()) map(from : onHost)
  onHost = omp_is_initial_device();
  EXPECT(onHost);

  int threads[50];
  for (int wide = 0; wide < 2; wide++) {
#pragma omp target parallel for if (parallel : wide) num_threads(4) map(from : threads)
    for (int i = 0; i < 50; i++)
      threads[i] = omp_is_initial_device() ? -1 : omp_get_num_threads();
    EXPECT(threads[0] == (wide ? 4 : 1) && threads[49] == threads[0]);
  }

#pragma omp target data map(number) if (argc > 5)
  EXPECT(!omp_target_is_present(&number, omp_get_default_device()));
}
