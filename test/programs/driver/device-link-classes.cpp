// RUN: %aclangxx -O2 %offload --offload-arch=cpu -Rpass=offload -c %s -o %t.o
// RUN: %aclangxx %offload -DOTHER -c %s -o %t.other.o
// RUN: %aclangxx %t.o %t.other.o -o %t 2>&1 | FileCheck %s
// RUN: %on-device --tuned %t
// Constructors, methods, overloads and explicit instantiations cross files, and a region is
// finished with the flags of its own file. Both files also have their own copy of one template's
// region.
#include "check.h"

#pragma omp declare target
struct Line {
  explicit Line(float rise);
  float at(float x) const;
  float slope;
};
template <class T> T twice(T x);
extern int computed;
namespace other {
int pick(int);
int pick(float);
} // namespace other
#pragma omp end declare target

template <class T> T negated(T x) {
#pragma omp target map(x)
  x = -x;
  return x;
}
int negatedElsewhere(int x);

#ifdef OTHER
int computed = atoi("30");
Line::Line(float rise) : slope(rise / 2) {}
float Line::at(float x) const { return slope * x; }
template <class T> T twice(T x) { return x + x; }
template float twice(float);
int other::pick(int) { return 1; }
int other::pick(float) { return 2; }
int negatedElsewhere(int x) { return negated(x); }
#else
int main() {
  static float values[64][64];
  // CHECK: classes.cpp:[[#@LINE+1]]:[[#]]: remark:
#pragma omp target teams distribute parallel for
  for (int i = 0; i < 64; i++)
    for (int j = 0; j < 64; j++)
      values[i][j] = twice(float(i)) + j * other::pick(1.0f) + other::pick(1);
  EXPECT(values[5][7] == 25);

  float y = 0;
  // The variable has the value that it got when the program started.
#pragma omp target map(y)
  y = Line(6).at(4) + computed;
  EXPECT(y == 42);
  EXPECT(negated(3) == -3 && negatedElsewhere(4) == -4);
}
#endif
