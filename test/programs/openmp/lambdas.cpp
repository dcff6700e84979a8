// RUN: %aclangxx -std=c++20 -O2 %offload %s -o %t && %on-device %t
// Lambdas made inside a region, and lambdas that a region is given.
#include "check.h"

#include <array>
#include <vector>

namespace {

template <class Body> void forAll(int count, Body body) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; ++i)
    body(i);
}

struct Scaler {
  int sum(int count) const {
    int total = 0;
#pragma omp target teams distribute parallel for reduction(+ : total) map(to : this[0 : 1])
    for (int i = 0; i < count; ++i)
      total += [this, i] { return factor * i; }() + [*this] { return factor; }();
    return total;
  }
  int factor = 3;
};

int madeInside(int seed) {
  int counter = seed;
  std::array<int, 3> table = {1, 2, 3};
  auto byReference = [&](int step) { counter += step; };
  auto byValue = [=, own = seed * 2]() mutable { return table[1]++ + own++ + counter; };
  auto generic = [](auto a, auto... rest) { return (a * ... * rest); };
  auto nested = [&](int x) { return [&](int y) { return x * y + counter; }; };
  int (*plain)(int) = [](int x) { return x - 1; };
  byReference(4);
  int first = byValue();
  return first + 10 * byValue() + 100 * generic(2, 3, seed) + static_cast<int>(generic(0.5, 8)) +
         plain(counter) + table[1] + static_cast<int>(sizeof nested);
}

} // namespace

int main(int argc, char **) {
  int inside = 0;
#pragma omp target map(from : inside)
  inside = madeInside(argc + 4);
  EXPECT(inside == madeInside(argc + 4));
  EXPECT(Scaler().sum(10) == 165);

  constexpr int count = 1000;
  std::vector<double> storage(count, 2.0);
  double *data = storage.data();
  double scale = 1.5;
#pragma omp target data map(data[0 : count])
  {
    forAll(count, [=](int i) { data[i] = data[i] * scale + i; });
    forAll(count, [data](int i) { data[i] += 1; });
  }
  for (int i = 0; i < count; ++i)
    EXPECT(storage[i] == 4 + i);

#pragma omp target teams distribute parallel for reduction(+ : data[2 : 2])
  for (int i = 0; i < count; ++i)
    [&] { ++data[2 + i % 2]; }();
  EXPECT(storage[2] == 506 && storage[3] == 507 && storage[4] == 8);
}
