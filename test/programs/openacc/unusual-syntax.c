// RUN: %aclang -O2 %openacc -Wall -Wextra -Werror %s -o %t
// RUN: env ACLANG_LOG=verbose %on-device %t 2>&1 | FileCheck %s
// RUN: %aclangxx -x c++ -O2 %openacc -Wall -Wextra -Werror %s -o %t
// RUN: env ACLANG_LOG=verbose %on-device %t 2>&1 | FileCheck %s
// Valid programs that Clang's own rules would refuse.
#include "check.h"

static int grid[12];

static int firstAbove(const int *a, int limit) {
  int found = -1;
  if (limit > 0)
#pragma acc kernels copyin(a[0 : 12])
    for (int i = 0; i < 12; i++) {
      if (a[i] > limit) {
        found = i;
        break;
      }
    }
  else
#pragma acc serial copy(found)
    while (1)
      if (++found == 3)
        break;
  return found;
}

int main(void) {
  enum { halo = 1 };
  int *u = grid + halo;
  // CHECK: 'u[-1{{ ?: ?}}12]' from the device, 48 bytes
#pragma acc parallel loop copyout(u[-1 : 12])
  for (int i = -1; i < 11; i++)
    u[i] = i + 1;
  // CHECK: 'u[0 - halo{{ ?: ?}}2]' to the device, 8 bytes
#pragma acc serial copy(u[0 - halo : 2])
  u[-1] = u[0] - 8;
  EXPECT(grid[0] == -7 && grid[11] == 11);
  EXPECT(firstAbove(grid, 4) == 5 && firstAbove(grid, 0) == 3);

#ifdef __cplusplus
  int (&whole)[12] = grid;
  int &first = grid[0];
#pragma acc parallel loop copy(whole)
  for (int i = 0; i < 12; i++)
    whole[i] = 2 * i;
#pragma acc kernels
  first = 9;
  EXPECT(grid[0] == 9 && grid[11] == 22);
#endif
}
