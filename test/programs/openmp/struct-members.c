// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Members are mapped alone, and a mapped pointer member leads to its section on the device.
#include "check.h"

enum { N = 30 };
struct Vector {
  int size;
  double *values;
};
struct Model {
  int skipped[5];
  int steps;
  float weights[N];
  struct Vector in, out;
};
struct Flexible {
  int offset;
  long items[];
};

static double at(const struct Vector *v, int i) { return v->values[i]; }

int main(void) {
  double x[N], y[N] = {0};
  for (int i = 0; i < N; i++)
    x[i] = i;
  struct Model model = {.steps = 2, .in = {N, x}, .out = {N, y}}, *p = &model;

#pragma omp target teams distribute parallel for map(to : model.steps) map(model.weights[5 : 10])
  for (int i = 5; i < 15; i++)
    model.weights[i] = model.steps * i;
  EXPECT(model.weights[4] == 0 && model.weights[14] == 28 && model.weights[15] == 0);

  struct Vector v = {N, y};
#pragma omp target teams distribute parallel for map(v, v.values[10 : 5])
  for (int i = 10; i < 15; i++)
    v.values[i] = v.size;
  EXPECT(v.values == y && y[9] == 0 && y[10] == N && y[14] == N);

#pragma omp target enter data map(to : p[0 : 1], p->in.values[0 : N], p->out.values[0 : N])
#pragma omp target teams distribute parallel for
  for (int i = 0; i < p->in.size; i++)
    p->out.values[i] += at(&p->in, i);
#pragma omp target exit data map(from : p->out.values[0 : N]) map(release : p -> in.values[0 : N])
#pragma omp target exit data map(from : p[0 : 1])
  EXPECT(model.in.values == x && model.out.values == y && y[10] == N + 10 && y[29] == 29);

  struct Flexible *f = calloc(1, sizeof *f + N * sizeof(long));
  f->offset = 4;
#pragma omp target teams distribute parallel for map(f->offset, f->items[0 : N])
  for (int i = 0; i < N; i++)
    f->items[i] = i + f->offset;
  EXPECT(f->items[0] == 4 && f->items[N - 1] == N + 3);
  free(f);
}
