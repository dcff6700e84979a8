// RUN: %aclangxx -std=c++20 -O2 %openacc -Werror %s -o %t
// RUN: %on-device %t
#include "check.h"

#include <array>
#include <complex>
#include <vector>

namespace {

template <class T> class Field {
public:
  explicit Field(int size) : size(size), storage(size), values(storage.data()) {
#pragma acc enter data copyin(this) create(values[0 : size])
  }
  Field(const Field &) = delete;
  Field &operator=(const Field &) = delete;
  ~Field() {
#pragma acc exit data delete (values[0 : size], this)
  }

  template <class Formula> void fill(Formula formula) {
#pragma acc parallel loop present(values[0 : size])
    for (int i = 0; i < size; i++)
      values[i] = formula(i);
  }

  T sum() {
#pragma acc parallel loop default(present) reduction(+ : total)
    for (int i = 0; i < size; i++)
      this->total += values[i];
#pragma acc update self(total)
    return total;
  }

private:
  int size;
  std::vector<T> storage;
  T *values;
  T total = 0;
};

struct Counter {
  int value = 7;
};

} // namespace

int main() {
  int offset = 2;
  Field<double> reals(100);
  reals.fill([offset](int i) { return i + offset; });
  EXPECT(reals.sum() == 5150);

  std::array<int, 16> numbers{};
  Counter counter{-1};
  std::complex<double> turn = 2;
  int &alias = offset;
#pragma acc parallel loop private(counter) reduction(* : turn)
  for (int i = 0; i < 15; i++) {
    numbers[i] = counter.value + alias;
    turn *= std::complex<double>(0, 1);
  }
  EXPECT(turn == std::complex<double>(0, -2) && counter.value == -1);

  auto addOne = [&] {
#pragma acc parallel loop
    for (int &number : numbers)
      number += 1;
  };
  addOne();
  EXPECT(numbers[14] == 10 && numbers[15] == 1);
}
