// RUN: %aclangxx %offload -O2 %s -o %t && %on-device %t
// RUN: %aclangxx %offload -O0 -g %s -o %t && %on-device %t
// Data constructs see the variables that the lambda around them has captured.
#include "check.h"

struct Field {
  double cells[64] = {};
  int steps = 0;

  void advance(double &time) {
    [&, this] {
#pragma omp target data map(cells)
      for (; steps < 4; steps++, time++) {
#pragma omp target teams distribute parallel for
        for (int i = 0; i < 64; i++)
          cells[i] += time;
      }
    }();
  }
};

int main() {
  int n = 64, count = 0;
  double storage[64] = {}, time = 1;
  double *a = storage;

  auto add = [&, by = 2.0](auto steps) {
#pragma omp target data map(a[0 : n]) if (n > 0)
    for (int s = 0; s < steps; s++) {
#pragma omp target teams distribute parallel for
      for (int i = 0; i < n; i++)
        a[i] += time * by;
      time += 1;
#pragma omp target data use_device_ptr(a)
      count += a != storage;
#pragma omp target update from(a[0 : n])
      EXPECT(a[0] == time * (time - 1));
    }
  };
  add(3);
  add(1L);
  EXPECT(time == 5 && storage[63] == 20 && count == 4);

  auto copies = [=]() mutable {
#pragma omp critical
#pragma omp target data map(a[0 : n])
    [&] {
#pragma omp target data map(a[0 : n])
      count++;
    }();
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp target data map(a[0 : n])
    count++;
#pragma omp target enter data map(to : a[0 : n])
#pragma omp target exit data map(from : a[0 : n])
    return count;
  };
  EXPECT(copies() == 6 && count == 4);

  [&] {
#pragma omp taskloop
    for (int i = 0; i < n; i++)
      a[i] = time + i;
#pragma omp masked taskloop
    for (int i = 0; i < n; i++)
      a[i] += n;
#pragma omp parallel masked taskloop
    for (int i = 0; i < n; i++)
      a[i] -= n;
  }();
  EXPECT(storage[63] == 68);

  Field field;
  field.advance(time);
  EXPECT(time == 9 && field.steps == 4 && field.cells[9] == 26);
}
