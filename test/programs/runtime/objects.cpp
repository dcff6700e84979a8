// RUN: %aclangxx %offload --offload-arch=cpu --kernel-formats=source %s -o %t
// RUN: %on-device %t 2>&1 | count 0
// The data of C++: `this`, base classes, references, and what lambdas capture.
#include "check.h"
#include <omp.h>

struct Base {
  int scale = 3;
};

class Field : public Base {
public:
  explicit Field(int *storage) : data(storage) {
#pragma omp target enter data map(to : this[0 : 1]) map(to : data[0 : 4])
  }
  ~Field() {
#pragma omp target exit data map(from : data[0 : 4]) map(release : this[0 : 1])
  }
  void multiply() {
#pragma omp target
    for (int i = 0; i < 4; ++i)
      data[i] *= scale;
  }

  void addScale();

private:
  int *data;
};

struct OnDevice {
  int *data = static_cast<int *>(omp_target_alloc(sizeof(int), omp_get_default_device()));
  int exchange(int value) {
    int old = 0;
#pragma omp target is_device_ptr(data) map(from : old)
    {
      old = *data;
      *data = value;
    }
    return old;
  }
};

template <class Body> static void run(Body body) {
#pragma omp target
  body();
}

void Field::addScale() {
  run([this] { data[0] += scale; });
}

template <class Body> static void runOnCopy(Body body) {
#pragma omp target firstprivate(body)
  body();
}

template <class T> static void fetchEvery(int step, T *values) {
#pragma omp target update from(values[0 : 2 : step])
}

static void setThrough(int *&pointer, int &value) {
#pragma omp target map(pointer[1 : 2], value)
  pointer[2] = value++;
}

int main() {
  int values[4] = {1, 2, 3, 4};
  {
    Field field(values);
    field.scale = 100;
    field.multiply();
    field.addScale();
    EXPECT(values[3] == 4);
  }
  EXPECT(values[3] == 12);

  OnDevice cell;
  cell.exchange(8);
  EXPECT(cell.exchange(9) == 8);

  int *pointer = values;
  int number = 7;
  setThrough(pointer, number);
  EXPECT(values[2] == 7 && number == 8 && pointer == values);

#pragma omp target data map(values, number)
  {
    values[3] = number = -1;
    run([=] { pointer[0] = pointer[3]; });
    runOnCopy([=] { pointer[1] = pointer[3] + 1; });
    run([&] { pointer[2] = values[3] + number++; });
    EXPECT(values[0] == 6 && values[1] == 6 && values[2] == 7 && number == -1);
  }
  EXPECT(values[0] == 12 && values[1] == 13 && values[2] == 20 && number == 9);

  auto inner = [pointer, &number](int i) { pointer[i] = number++; };
#pragma omp target enter data map(to : values, number)
  number = -1;
  run([inner] { inner(0); });
  runOnCopy([inner] { inner(1); });
  run([&] { inner(2); });
  fetchEvery(2, values);
  EXPECT(values[0] == 9 && values[1] == 13 && values[2] == 11 && number == -1);
#pragma omp target exit data map(from : values, number)
  EXPECT(values[1] == 10 && number == 12);

  // What is captured by reference and not mapped goes both ways.
  double total = 0.5;
  run([&] { total += values[1] + number--; });
  EXPECT(total == 22.5 && number == 11);

  // A pointer that the lambda moves comes back as the host's.
  int others[100] = {}, *other = others;
#pragma omp target data map(values, others)
  run([&] {
    int *moved = pointer + 4;
    pointer = other + 99;
    other = moved;
  });
  EXPECT(pointer == others + 99 && other == values + 4);
}
