// RUN: %aclangxx %offload --offload-arch=cpu --kernel-formats=source %s -o %t && %on-device %t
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

template <class Body> static void runOnCopy(Body body) {
#pragma omp target firstprivate(body)
  body();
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
    EXPECT(values[0] == 3 && values[1] == 6 && values[2] == 7 && number == -1);
  }
  EXPECT(values[0] == 12 && values[1] == 13 && values[2] == 20 && number == 9);

  auto inner = [pointer, &number](int i) { pointer[i] = number++; };
#pragma omp target data map(values, number)
  {
    number = -1;
    run([inner] { inner(0); });
    runOnCopy([inner] { inner(1); });
    run([&] { inner(2); });
    EXPECT(values[0] == 12 && values[2] == 20 && number == -1);
  }
  EXPECT(values[0] == 9 && values[1] == 10 && values[2] == 11 && number == 12);
}
