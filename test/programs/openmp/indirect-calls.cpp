// RUN: %aclangxx -std=c++20 -O2 -Wno-openmp-mapping %offload %s -o %t && %on-device %t
// Function pointers and objects with virtual functions mean the same on both sides.
#include "check.h"

#include <array>
#include <cmath>

namespace {

#pragma omp begin declare target
int twice(int x) { return 2 * x; }
int square(int x) { return x * x; }
int apply(int (&function)(int), int x) { return function(x); }
#pragma omp end declare target

/// Never called on the device, so it need not be fit for one.
int hostOnly(int x) { return fprintf(stderr, "%d", x); }

struct Shape {
  virtual ~Shape() = default;
  virtual int area() const = 0;
  virtual int sides() const { return 0; }
};

struct Named {
  virtual int letter() const { return 'n'; }
  int *destroyed = nullptr;
};

struct Square : Named, Shape {
  explicit Square(int side) : side(side) {}
  ~Square() override {
    if (destroyed != nullptr)
      *destroyed += side;
  }
  int area() const override { return side * side; }
  int sides() const override { return 4; }
  int side;
};

struct Cube : Square {
  using Square::Square;
  int area() const override { return 6 * Square::area(); }
  int letter() const override { return 'c'; }
};

int describe(const Shape &shape) { return 10 * shape.area() + shape.sides(); }

struct Scale {
  int times(int x) const { return factor * x; }
  int factor = 3;
};

struct Shift {
  int plus(int x) const { return x + amount; }
  int amount = 100;
};

struct Steps : Scale, Shift {
  int both(int x) const { return plus(times(x)); }
};

void callMembers() {
  using Step = int (Steps::*)(int) const;
  Steps steps;
  std::array<Step, 3> table = {&Scale::times, &Shift::plus, nullptr};
  std::array<int, 4> out{};
#pragma omp target map(steps, table, out)
  {
    out[3] = !table[2] && table[1] == Step(&Shift::plus) && table[0] != table[1];
    table[2] = &Steps::both;
    for (int i = 0; i < 3; ++i)
      out[i] = (steps.*table[i])(2);
  }
  EXPECT(out[0] == 6 && out[1] == 102 && out[2] == 106 && out[3] == 1);
  EXPECT((steps.*table[2])(1) == 103);
}

} // namespace

int main(int argc, char **) {
  std::array<int (*)(int), 3> table = {twice, square, hostOnly};
  double (*library)(double) = argc > 0 ? ::floor : ::ceil;
  std::array<int, 100> out{};
  int (*chosenThere)(int) = nullptr;
#pragma omp target teams distribute parallel for map(to : table) map(out, chosenThere)
  for (int i = 0; i < 100; ++i) {
    out[i] = table[i % 2](i) + apply(twice, 1) + static_cast<int>(library(0.5));
    if (i == 0)
      chosenThere = square;
  }
  for (int i = 0; i < 100; ++i)
    EXPECT(out[i] == table[i % 2](i) + 2);
  EXPECT(chosenThere == square);

  Cube mapped(2);
  int destroyed = 0;
#pragma omp target map(to : mapped) map(out, destroyed)
  {
    Square local(3);
    out[0] = describe(mapped);
    out[1] = describe(local);
    out[2] = static_cast<Named &>(mapped).letter() + static_cast<Named &>(local).letter();
    auto *cube = new Cube(5);
    cube->destroyed = &destroyed;
    Shape *shape = cube;
    out[3] = describe(*shape);
    delete shape;
  }
  EXPECT(out[0] == 244 && out[1] == 94 && out[2] == 'c' + 'n' && out[3] == 1504);
  EXPECT(destroyed == 5);
  callMembers();
}
