// The members that a region reaches only through a lambda go with those that it maps.
// RUN: %aclangxx -O2 %offload -w %s -o %t && %on-device %t 2>&1 | count 0
#include "check.h"

namespace {

constexpr int N = 3;

struct Simulation {
  double before;
  double *u;
  double step;
  double first;

  void advance() {
    auto next = [this](int i) { return u[i] + step + before; };
#pragma omp target teams distribute parallel for map(u[0 : N])
    for (int i = 0; i < N; i++)
      u[i] = next(i);
  }

  void remember() {
    auto note = [&](int i) { first = i == 0 ? u[0] : first; };
    auto outer = [=](int i) { note(i); };
#pragma omp target map(u[0 : N])
    for (int i = 0; i < N; i++) {
      u[i] += 1;
      outer(i);
    }
  }
};

} // namespace

int main() {
  double u[N] = {1, 2, 3};
  Simulation simulation = {10, u, 5, 0};
  simulation.advance();
  EXPECT(u[0] == 16 && u[2] == 18);
  simulation.remember();
  EXPECT(simulation.first == 17);

  auto stepOf = [&simulation] { return simulation.step; };
#pragma omp target map(simulation.u[0 : N])
  simulation.u[1] = stepOf();
  EXPECT(u[1] == 5);

  auto twice = [&stepOf] { return 2 * stepOf(); };
#pragma omp target map(simulation.u[0 : N])
  simulation.u[1] = twice();
  EXPECT(u[1] == 10);

  // What a lambda uses of another object is not asked of this one.
  Simulation other = {1, nullptr, 2, 3};
  auto firstOfOther = [&other] { return other.first; };
#pragma omp target data map(to : simulation.before)
#pragma omp target map(simulation.before, u, other)
  u[0] = firstOfOther() + simulation.before;
  EXPECT(u[0] == 13);
}
