// RUN: %aclang %offload %s -o %t
// DEFINE: %{two} = env POCL_DEVICES="pthread pthread" ACLANG_DEVICE=Portable
// RUN: %{two} %on-device %t | FileCheck %s -DDEFAULT=0
// RUN: %{two} OMP_DEFAULT_DEVICE=1 %on-device %t | FileCheck %s -DDEFAULT=1
// CHECK: the default is [[DEFAULT]]
// RUN: %{two} %aclang --list-devices | FileCheck %s --check-prefix=LIST
// LIST: {{^}}0: Portable
// LIST-NEXT: {{^}}1: Portable
// Each device has its own copy of the data.
#include "check.h"

#include <omp.h>

static int value = 10;

static int addDeviceNumber(int device) {
  int number = -1;
#pragma omp target device(device) map(tofrom : value) map(from : number)
  {
    number = omp_get_device_num();
    value += number + 1;
  }
  return number;
}

int main(void) {
  EXPECT(omp_get_num_devices() == 2);
#pragma omp target enter data device(0) map(to : value)
  EXPECT(omp_target_is_present(&value, 0) && !omp_target_is_present(&value, 1));
#pragma omp target enter data device(1) map(to : value)
  EXPECT(addDeviceNumber(0) == 0 && addDeviceNumber(1) == 1 && value == 10);
#pragma omp target exit data device(0) map(from : value)
  EXPECT(value == 11);
#pragma omp target exit data device(1) map(from : value)
  EXPECT(value == 12);

#pragma omp target enter data map(to : value)
  printf("the default is %d\n", omp_target_is_present(&value, 1));
}
