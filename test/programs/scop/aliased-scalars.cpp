// A scalar that is also reached through a function, a lambda or a pointer has one value.
// RUN: %aclangxx -O2 -fscop -fopenmp %openacc %s -o %t 2>&1 | count 0
// RUN: %on-device %t
// RUN: %aclangxx -O0 -fscop %openacc %s -o %t && %on-device %t
#include "check.h"

#include <algorithm>
#include <cmath>
#include <vector>

namespace {

constexpr int N = 6;
int step;
int row;
int *currentRow = &row;
double weight;

double source() { return step; }
double weighted(double value) { return weight * value; }

void counterThatAFunctionReads() {
  double u[N] = {};
#pragma scop
  for (step = 0; step < 4; step++)
    for (int i = 0; i < N; i++)
      u[i] += source();
#pragma endscop
  EXPECT(u[N - 1] == 6 && step == 4);
}

void temporaryThatAFunctionReads() {
  double u[N];
#pragma scop
  for (int i = 0; i < N; i++) {
    weight = i;
    u[i] = weighted(2);
  }
  weight = 0;
#pragma endscop
  EXPECT(u[3] == 6 && u[N - 1] == 10);
}

void counterThatALambdaReads() {
  int i = 0;
  int doubled[N];
  auto twice = [&] { return 2 * i; };
#pragma acc kernels
  for (i = 0; i < N; i++)
    doubled[i] = twice();
  EXPECT(doubled[4] == 8);
}

void counterBehindAPointer(const int *toRow) {
  int i = 0;
  int seen[N];
  int *same = &i;
#pragma acc kernels
  for (i = 0; i < N; i++)
    seen[i] = *same;
  EXPECT(seen[4] == 4);
#pragma scop
  for (row = 0; row < N; row++)
    seen[row] = -*toRow;
#pragma endscop
  EXPECT(seen[4] == -4);
}

void temporaryBehindAPointer() {
  double value = 0;
  double seen[N];
  double *same = &value;
#pragma acc kernels
  {
    for (int i = 0; i < N; i++) {
      value = i + 1;
      seen[i] = *same;
    }
    value = 0;
  }
  EXPECT(seen[4] == 5);
#pragma acc kernels loop independent
  for (int i = 0; i < N; i++) {
    value = seen[i];
    seen[i] = value * value;
  }
  EXPECT(seen[4] == 25);
}

int column;
struct Cursor {
  int *at = &column;
};

void otherWaysToAnAddress() {
  int seen[N];
  const int *at = Cursor().at;
#pragma scop
  for (column = 0; column < N; column++)
    seen[column] = *at;
#pragma endscop
  EXPECT(seen[4] == 4);

  struct {
    int value;
  } box = {};
  auto &[bound] = box;
  at = &box.value;
#pragma scop
  for (bound = 0; bound < N; bound++)
    seen[bound] = -*at;
#pragma endscop
  EXPECT(seen[4] == -4);
}

// An address that is only lent leaves the counter a counter, and so gives `a` its extent.
void addressesThatDoNotLast(int *a, int n) {
  int i = 0;
  std::frexp(1.0, &i);
  a[0] = std::max(i, 0);
#pragma omp parallel for private(i)
  for (i = 1; i < n; i++)
    a[i] = 1;
#pragma acc kernels
  for (i = 0; i < n; i++)
    a[i] += std::min(i, 3);
  EXPECT(a[0] == 1 && a[n - 1] == 4);
}

void scale(std::vector<double> &values, const double &factor) {
#pragma scop
  for (int i = 0; i < 4; i++)
    values[i] *= factor;
#pragma endscop
}

void scatter(double *values, const int *order, const double &factor) {
#pragma scop
  for (int i = 0; i < 4; i++)
    values[order[i]] *= factor;
#pragma endscop
}

void referenceIntoTheData() {
  std::vector<double> values = {1, 2, 3, 4};
  scale(values, values[1]);
  EXPECT((values == std::vector<double>{2, 4, 12, 16}));
  values = {1, 2, 3, 4};
  const int order[] = {3, 1, 0, 2};
  scatter(values.data(), order, values[1]);
  EXPECT((values == std::vector<double>{4, 4, 12, 8}));
}

} // namespace

int main() {
  counterThatAFunctionReads();
  temporaryThatAFunctionReads();
  counterThatALambdaReads();
  counterBehindAPointer(currentRow);
  temporaryBehindAPointer();
  otherWaysToAnAddress();
  std::vector<int> data(N);
  addressesThatDoNotLast(data.data(), N);
  referenceIntoTheData();
}
