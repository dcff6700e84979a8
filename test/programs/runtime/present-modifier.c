// RUN: %aclang %offload %s -o %t
// RUN: not %t 2>&1 | FileCheck %s --check-prefix=REGION
// RUN: not %t update 2>&1 | FileCheck %s --check-prefix=UPDATE
int main(int argc, char **argv) {
  int grid[10] = {0};
#pragma omp target data map(to : grid)
  {
#pragma omp target update from(present : grid[2 : 3])
  }
  if (argc == 1) {
    // REGION: present-modifier.c:[[@LINE+1]]: error: 'grid[0:10]' must be present
#pragma omp target map(present, tofrom : grid[0 : 10])
    grid[0] = 1;
  } else {
    // UPDATE: present-modifier.c:[[@LINE+1]]: error: 'grid' must be present
#pragma omp target update to(present : grid)
  }
}
