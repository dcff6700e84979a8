// RUN: %aclangxx -std=c++20 -O2 %offload --offload-arch=cpu -Rpass=offload %s -o %t 2>&1 \
// RUN:   | FileCheck %s
// RUN: %on-device --tuned %t
// Views, closures, iterators and references leave nothing that hides a loop from the model.
#include "check.h"

#include <algorithm>
#include <array>
#include <complex>
#include <span>

constexpr int rows = 9, columns = 37, size = rows * columns;

struct Extent {
  int width;
};

struct View : Extent {
  float *data;
  float &operator()(std::array<int, 2> at) const { return data[at[0] * width + at[1]]; }
};

struct Tagged {
  float value;
  unsigned char kind;
  unsigned flags : 3;
};

template <class Body> void forEach(int count, Body body) {
  // CHECK-DAG: :[[@LINE+1]]:{{.*}} tiled over 'i'; vectorized
#pragma omp target teams distribute parallel for
  for (int i = 0; i < count; i++)
    body(i);
}

int main() {
  static float in[size], out[size];
  float *a = in, *b = out;
  for (int i = 0; i < size; i++)
    a[i] = i * i % 11;
#pragma omp target enter data map(to : a[0 : size], b[0 : size])

  // CHECK-DAG: :[[@LINE+1]]:{{.*}} tiled over 'i', 'j'; vectorized
#pragma omp target teams distribute parallel for collapse(2)
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++) {
      View from{{columns}, a}, to = from;
      to.data = b;
      auto limited = [&](float high) { return std::clamp(from({i, j}), 2.0f, high); };
      to({i, j}) = std::max(limited(8), std::min<float>(i, j));
    }

  // CHECK-DAG: :[[@LINE+1]]:{{.*}} tiled over 'i'; vectorized
#pragma omp target teams distribute parallel for
  for (int i = 0; i < size; i++) {
    std::span<float> all(a, size);
    std::complex<float> z(all[i], 1);
    b[i] += (z + std::conj(z) * 2.0f).real();
  }

  forEach(size, [=](int i) { b[i] += a[i]; });

  // A copy must take along what lies between the fields.
  Tagged tags[2] = {{1, 2, 5}};
#pragma omp target map(tags)
  {
    Tagged copy = tags[0], second = copy;
    second.value += 1;
    tags[tags[0].kind - 1] = second;
  }
  EXPECT(tags[1].value == 2 && tags[1].kind == 2 && tags[1].flags == 5);

#pragma omp target exit data map(from : b[0 : size]) map(release : a[0 : size])
  for (int i = 0; i < size; i++) {
    int nearer = std::min(i / columns, i % columns);
    EXPECT(b[i] == std::max<float>(std::clamp(a[i], 2.0f, 8.0f), nearer) + 4 * a[i]);
  }
}
