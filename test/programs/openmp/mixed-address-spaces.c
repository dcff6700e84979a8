// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// One pointer may point to a local array at one time and to mapped data at another.
#include "check.h"

int main(void) {
  long rows[4][10] = {0};
#pragma omp target teams distribute parallel for map(rows)
  for (int row = 0; row < 4; row++) {
    long spare[10], *from = rows[row], *to = spare;
    for (int step = 0; step < 6; step++) {
      for (int i = 0; i < 10; i++)
        to[i] = from[(i + 1) % 10] + row;
      long *was = from;
      from = to;
      to = was;
    }
  }
  for (int row = 0; row < 4; row++)
    EXPECT(rows[row][0] == 6 * row && rows[row][9] == 6 * row);
}
