// RUN: %aclang %offload %s -o %t
// RUN: not %t 2>&1 | FileCheck %s --check-prefixes=ENTER,CHECK
// RUN: not %t update 2>&1 | FileCheck %s --check-prefixes=UPDATE,CHECK
// RUN: not %t a region 2>&1 | FileCheck %s --check-prefixes=REGION,CHECK
int main(int argc, char **argv) {
  int grid[200] = {0};
  // CHECK-DAG: partly-present.c:[[@LINE+1]]: note: 'grid[0:100]' was mapped here
#pragma omp target enter data map(to : grid[0 : 100])
  if (argc == 1) {
    // ENTER-DAG: partly-present.c:[[@LINE+1]]: error: 'grid[50:100]' is only partly on the device
#pragma omp target enter data map(to : grid[50 : 100])
  } else if (argc == 2) {
    // UPDATE-DAG: partly-present.c:[[@LINE+1]]: error: 'grid[99:2]' is only partly on the device
#pragma omp target update from(grid[99 : 2])
  } else {
    // REGION-DAG: partly-present.c:[[@LINE+1]]: error: 'grid[0:101]' is only partly on the device
#pragma omp target map(tofrom : grid[0 : 101])
    grid[100] = 1;
  }
}
