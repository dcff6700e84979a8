// RUN: %aclang -O2 %offload %s -o %t && %on-device %t 2>&1 | count 0
// An empty section maps nothing and draws no warning, whatever its pointer is.
#include "check.h"

#include <omp.h>

static void increment(int *values, int mapped, int count) {
#pragma omp target teams distribute parallel for map(tofrom : values[0 : mapped])
  for (int i = 0; i < count; i++)
    values[i]++;
}

int main(void) {
  int values[4] = {0}, none = 0;
  increment(NULL, 0, 0);
  increment(values, 0, 0);

#pragma omp target enter data map(to : values[0 : none])
  EXPECT(!omp_target_is_present(values, omp_get_default_device()));
#pragma omp target update from(values[0 : none])
#pragma omp target exit data map(from : values[0 : none])

  // Inside data that is present, it finds the device's copy.
#pragma omp target data map(tofrom : values)
  {
    increment(values + 1, 0, 2);
    EXPECT(values[1] == 0);
  }
  EXPECT(values[0] == 0 && values[1] == 1 && values[2] == 1 && values[3] == 0);
}
