// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Private and firstprivate copies, of any type, leave the original and each other alone.
#include "check.h"

enum { N = 200 };
struct Line {
  double slope;
  int offsets[3];
};

int main(int argc, char **argv) {
  int length = 3 + argc, out[N];
  int scalar = 7, array[3] = {1, 2, 3}, variable[length];
  struct Line line = {2, {10, 20, 30}};
  for (int k = 0; k < length; k++)
    variable[k] = 100 * k;

#pragma omp target firstprivate(scalar, array, line, variable) map(from : out)
  {
    out[0] = ++scalar + ++array[2] + ++line.offsets[1] + ++variable[3];
  }
  EXPECT(out[0] == 8 + 4 + 21 + 301);

#pragma omp target teams distribute parallel for firstprivate(scalar, array, line, variable)
  for (int i = 0; i < N; i++) {
    array[i % 3] += i, line.offsets[i % 3] += i, variable[i % length] += i, scalar += i;
    out[i] = scalar + array[i % 3] + line.slope * line.offsets[i % 3] + variable[i % length];
    array[i % 3] -= i, line.offsets[i % 3] -= i, variable[i % length] -= i, scalar -= i;
  }
  for (int i = 0; i < N; i++)
    EXPECT(out[i] == 7 + 21 * (i % 3 + 1) + 100 * (i % length) + 5 * i);

#pragma omp target teams distribute parallel for private(scalar, array, line, variable)
  for (int i = 0; i < N; i++) {
    for (int k = 0; k < length; k++)
      variable[k] = array[k % 3] = line.offsets[k % 3] = scalar = i;
    out[i] = scalar + array[i % 3] + line.offsets[i % 3] + variable[i % length];
  }
  for (int i = 0; i < N; i++)
    EXPECT(out[i] == 4 * i);

#pragma omp target map(scalar, array)
  {
    scalar++;
#pragma omp parallel firstprivate(scalar) private(array)
    {
      scalar *= 2;
      array[0] = 5;
#pragma omp for
      for (int i = 0; i < N; i++)
        out[i] = scalar + array[0];
    }
    scalar--;
  }
  for (int i = 0; i < N; i++)
    EXPECT(out[i] == 21);
  EXPECT(scalar == 7 && array[0] == 1 && array[2] == 3);
  EXPECT(line.offsets[1] == 20 && variable[3] == 300);
}
