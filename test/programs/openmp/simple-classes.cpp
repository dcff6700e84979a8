// RUN: %aclangxx -O2 %offload %s -o %t && %on-device %t
// Templates, overloads, methods, operators and references work in a region.
#include "check.h"
#include <algorithm>
#include <cmath>

constexpr int N = 32;

namespace geometry {
struct Vector {
  float x, y;
  Vector operator+(const Vector &other) const { return {x + other.x, y + other.y}; }
  float length() const { return std::sqrt(x * x + y * y); }
  float &operator[](int axis) { return axis == 0 ? x : y; }
};
} // namespace geometry

static void grow(int &value, int by = 1) { value += by; }
static void grow(double &value) { value *= 2; }

template <class T, int Count> T grownSum(T (&values)[Count]) {
  T sum = T();
#pragma omp target teams distribute parallel for reduction(+ : sum) map(values)
  for (int i = 0; i < Count; i++) {
    T &value = values[i];
    grow(value);
    sum += value;
  }
  return sum;
}

struct Ramp {
  int slope;
  int *values;
  int at(int i) const { return std::min(slope * i, 50); }
  void fill() {
#pragma omp target teams distribute parallel for map(this[0 : 1]) map(from : values[0 : N])
    for (int i = 0; i < N; i++)
      values[i] = at(i);
  }
};

int main() {
  int whole[3] = {1, 2, 3};
  double real[2] = {0.5, 4};
  EXPECT(grownSum(whole) == 9 && grownSum(real) == 9 && whole[2] == 4);

  int values[N];
  Ramp{2, values}.fill();
  EXPECT(values[3] == 6 && values[N - 1] == 50);

  geometry::Vector start{1, 1};
  float length = 0, &result = length;
#pragma omp target map(result)
  {
    auto end = start + geometry::Vector{2, 0};
    end[1] += 3;
    result = end.length();
  }
  EXPECT(std::fabs(length - 5) < 1e-5f);
}
