// RUN: %aclangxx -O2 %openacc -Werror %s -o %t
// RUN: %on-device %t 2>&1 | FileCheck %s --implicit-check-not=warning:
// A pointer that nothing has attached leads to the device's copy of its target, or gets a warning.
#include "check.h"

#include <vector>

constexpr int n = 100;

struct Field {
  int size;
  double *v;
  double &operator[](int i) const { return v[i]; }
};

struct Mesh {
  Field *fields;
  double *rows[2];
};

static void member(double *a) {
  Field f{n, a};
#pragma acc data copy(a[0 : n])
  {
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      f.v[i] = i;
    EXPECT(a[7] == 0 && f.v == a);
#pragma acc parallel loop firstprivate(f) async
    for (int i = 0; i < n; i++)
      f[i] += 1;
#pragma acc parallel loop async
    for (int i = 0; i < n; i++)
      f[i] *= 2;
#pragma acc wait
    auto halve = [=](int i) { f[i] /= 2; };
#pragma acc parallel loop
    for (int i = 0; i < n; i++)
      halve(i);
    EXPECT(a[7] == 0 && f.v == a);
  }
  EXPECT(a[7] == 8);
  // The construct seems only to read 'a'.
#pragma acc parallel loop firstprivate(f) copy(a[0 : n])
  for (int i = 0; i < n; i++)
    f[i] = 0;
  EXPECT(a[7] == 0);
}

static void chain(double *a) {
  Field fields[2] = {{n / 2, a}, {n / 2, a + n / 2}};
  Mesh mesh{fields, {a, nullptr}};
#pragma acc data copy(a[0 : n], fields, mesh)
  for (int step = 0; step < 2; step++) {
#pragma acc parallel loop
    for (int k = 0; k < 2; k++)
      for (int i = 0; i < mesh.fields[k].size; i++)
        mesh.fields[k][i] += k + 1;
#pragma acc serial
    for (double *row : mesh.rows)
      if (row != nullptr)
        row[0] += 10;
    EXPECT(a[0] == 0 && a[n - 1] == 0);
  }
  EXPECT(a[0] == 22 && a[1] == 2 && a[n - 1] == 4 && mesh.fields == fields && fields[0].v == a);
}

static void vector() {
  std::vector<double> v(n, 1);
  double *data = v.data();
#pragma acc enter data copyin(data[0 : n])
#pragma acc parallel loop
  for (size_t i = 0; i < v.size(); i++)
    v[i] += v.size();
  EXPECT(v[3] == 1 && v.size() == n);
#pragma acc exit data copyout(data[0 : n])
  EXPECT(v[3] == n + 1);
}

/// The device's pointer is the program's own business.
static void setByKernel(double *a, double *b) {
  Field f{n, a};
  a[0] = b[0] = 0;
#pragma acc data copy(a[0 : n], b[0 : n]) copyin(f)
  {
#pragma acc serial
    f.v = b;
#pragma acc serial
    f.v[0] = 5;
  }
  EXPECT(a[0] == 0 && b[0] == 5);
}

static void absent(double *a, int count) {
  Field f{count, a};
  // CHECK: .cpp:[[@LINE+1]]: warning: {{.*}} may follow 'f.v', but what that points to is not on
#pragma acc parallel loop
  for (int i = 0; i < f.size; i++)
    f.v[i] = 1;
}

int main() {
  std::vector<double> a(n), b(n);
  member(a.data());
  chain(a.data());
  vector();
  setByKernel(a.data(), b.data());
  absent(a.data(), 0);
}
