// RUN: %aclangxx -fauto-offload --emit=openmp -Rpass-missed=offload -I %checkout/test/support %s -o %t.cpp 2>&1 | count 0
// RUN: %aclangxx -O2 %offload -w %t.cpp -o %t && %on-device %t 2>&1 | not grep warning
// RUN: %stock-clang --driver-mode=g++ -w %t.cpp -o %t.stock && env OMP_TARGET_OFFLOAD=mandatory %t.stock
// Vectors, members and templates, with objects that end while their data is on the device.
#include "check.h"

#include <cstddef>
#include <utility>
#include <vector>

namespace {

constexpr int count = 500;

template <class Real> void scale(Real *values, int n, Real by) {
#pragma omp parallel for
  for (int i = 0; i < n; i++)
    values[i] *= by;
}

class Field {
public:
  Field() : now(count, 1), next(count) {}

  void step() {
#pragma omp parallel for
    for (size_t i = 0; i < now.size(); i++)
      next[i] = now[(i * 3) % now.size()] + rate;
    std::swap(now, next);
  }
  double at(size_t i) const { return now[i]; }

private:
  std::vector<double> now, next;
  double rate = 2;
};

double sumOf(const std::vector<double> &values) {
  double sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (size_t i = 0; i < values.size(); i++)
    sum += values[i];
  return sum;
}

} // namespace

int main() {
  Field field;
  for (int t = 0; t < 5; t++)
    field.step();
  EXPECT(field.at(7) == 11);

  for (int t = 1; t < 4; t++) {
    std::vector<double> values(count, t);
    scale(values.data(), count, 2.0);
    values.push_back(1);
    EXPECT(sumOf(values) == 2 * t * count + 1);
  }

  auto *raw = new float[count]();
  raw[3] = 1;
  scale(raw, count, 3.0F);
  EXPECT(raw[3] == 3);
  delete[] raw;
}
