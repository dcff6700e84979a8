// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// A 'declare target' variable has one copy on the device, which lasts from region to region.
#include "check.h"

#pragma omp declare target
int counter = 10;
double table[4] = {1, 2, 3, 4};
int *cursor;
static double lookUp(int i) { return table[i % 4] + counter; }
#pragma omp end declare target

int linked[3] = {7, 8, 9}, offset = 1;
#pragma omp declare target link(linked, offset)

int main(void) {
  counter = 99;
#pragma omp target
  counter++;
  table[1] = 20;
  table[2] = 30;
#pragma omp target update to(table[1 : 1])

  double out[4];
#pragma omp target teams distribute parallel for map(from : out)
  for (int i = 0; i < 4; i++)
    out[i] = lookUp(i);
  EXPECT(out[0] == 12 && out[1] == 31 && out[2] == 14 && counter == 99);
#pragma omp target update from(counter)
  EXPECT(counter == 11);

  int values[3] = {0};
  cursor = values;
#pragma omp target map(linked, cursor[0 : 3])
  cursor[2] = linked[1]++;
  EXPECT(values[2] == 8 && linked[1] == 9 && cursor == values);

  offset = 30;
  int first = 2;
#pragma omp target map(from : out) map(to : offset)
#pragma omp parallel for num_threads(2) firstprivate(offset, linked)
  for (int i = 0; i < 4; i++)
    out[i] = offset + linked[0] + first;
  EXPECT(out[0] == 39 && out[3] == 39);
}
