// A deferred region gets the values that its `firstprivate` objects had at the directive.
// RUN: %aclangxx -O2 %offload -w %s -o %t && %on-device %t
// RUN: %aclangxx -O0 %offload -w %s -o %t && %on-device %t
#include "check.h"

#include <complex>

namespace {

constexpr int N = 4;

struct Step {
  int number;
  double length;
};

void structsAndArrays(bool offloads) {
  int out[N] = {};
  Step step = {0, 0.5};
  int table[2] = {};
  std::complex<double> phase;
  for (int r = 0; r < N; r++) {
    step.number = r;
    table[1] = 10 * r;
    phase = {0, 100.0 * r};
#pragma omp target teams distribute parallel for firstprivate(step, table, phase)                  \
    map(out) if (offloads) nowait                                                                  \
    depend(inout : out)
    for (int i = r; i <= r; i++)
      out[i] = step.number + table[1] + static_cast<int>(phase.imag());
  }
  step.number = table[1] = -1;
  phase = {};
#pragma omp taskwait
  for (int r = 0; r < N; r++)
    EXPECT(out[r] == 111 * r);
}

void startWith(const Step &step, int *out) {
#pragma omp target firstprivate(step) map(out[0 : 1]) nowait
  *out = step.number;
}

void references() {
  int out[N] = {};
  Step step = {};
  for (; step.number < N; step.number++)
    startWith(step, &out[step.number]);
#pragma omp taskwait
  for (int r = 0; r < N; r++)
    EXPECT(out[r] == r);
}

void pointersInside() {
  int rows[N][1] = {};
  struct {
    int *row;
  } view = {};
#pragma omp target data map(rows)
  {
    for (int r = 0; r < N; r++) {
      view.row = rows[r];
#pragma omp target firstprivate(view) nowait
      *view.row += r + 1;
    }
#pragma omp taskwait
  }
  for (int r = 0; r < N; r++)
    EXPECT(rows[r][0] == r + 1);
}

void lambdas() {
  int rows[N][1] = {};
#pragma omp target data map(rows)
  {
    for (int r = 0; r < N; r++) {
      auto fill = [r, row = &rows[r][0]] { *row += r + 1; };
#pragma omp target firstprivate(fill) nowait
      fill();
    }
#pragma omp taskwait
  }
  for (int r = 0; r < N; r++)
    EXPECT(rows[r][0] == r + 1);
}

} // namespace

int main() {
  structsAndArrays(true);
  references();
  pointersInside();
  lambdas();
}
