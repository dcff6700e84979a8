// RUN: %aclangxx -fauto-offload --emit=openmp -Dcount=100 -I %checkout/test/support %s -o %t.cpp
// RUN: %aclangxx -O2 %offload -w %t.cpp -o %t && %on-device %t 2>&1 | not grep warning
// RUN: %stock-clang --driver-mode=g++ -w %t.cpp -o %t.stock && env OMP_TARGET_OFFLOAD=mandatory %t.stock
// Names that do not say all that they reach.
#include "check.h"

#include <cstdlib>
#include <string>

#ifndef count
#define count 100
#endif

namespace {

template <class Number> void add(Number *values, int amount) {
#pragma omp parallel for
  for (int i = 0; i < count; i++)
    values[i] += amount;
}

struct Point {
  double x, y, z;
};

void referenceToAnElement() {
  auto *points = new Point[count];
  auto *order = new int[count];
  for (int i = 0; i < count; i++) {
    points[i].x = i + 1;
    order[i] = count - 1 - i;
  }
  const Point &first = points[0];
  double distances[count];
#pragma omp parallel for
  for (int i = 0; i < count; i++)
    distances[i] = points[order[i]].x - first.x;
  EXPECT(distances[0] == count - 1);
  delete[] points;
  delete[] order;
}

void pointerThatALambdaChanges() {
  double a[count] = {};
  double b[count] = {};
  double *current = a;
  auto flip = [&] { current = b; };
  add(a, 1);
  add(b, 2);
  double sum = 0;
  for (int turn = 0; turn < 2; turn++) {
    sum += current[0];
    flip();
  }
  EXPECT(sum == 3);
}

template <int Length> double *zeros() { return new double[Length](); }

void sizesOfInstances() {
  double *large = zeros<count>();
  double *small = zeros<3>();
  add(large, 4);
  EXPECT(large[count - 1] + small[0] == 4);
  delete[] large;
  delete[] small;
}

void defaultMemberThatReads() {
  struct View {
    double *values;
    double first = values[0];
  };
  double a[count] = {};
  add(a, 3);
  View view{a};
  EXPECT(view.first == 3);
}

void stringMembers() {
  std::string text(count, 'a');
  char *letters = text.data();
  add(letters, 1);
  EXPECT(text.find('b') == 0);
}

void reusedMemory() {
  struct Node {
    Node *next;
    double value;
  };
  auto *pool = new double[count]();
  add(pool, 1);
  auto *node = reinterpret_cast<Node *>(pool);
  node->value = 7;
  EXPECT(pool[count - 1] == 1);
  EXPECT(node->value == 7);
  delete[] pool;
}

void freedByOtherThreads() {
  constexpr int large = 1 << 23;
  double *rows[2];
  for (int k = 0; k < 2; k++)
    rows[k] = static_cast<double *>(calloc(large, sizeof(double)));
  add(rows[0], 1);
  add(rows[1], 1);
#pragma omp parallel for num_threads(2)
  for (int k = 0; k < 2; k++)
    free(rows[k]);
}

} // namespace

double hidden[count];

int main() {
  referenceToAnElement();
  pointerThatALambdaChanges();
  sizesOfInstances();
  defaultMemberThatReads();
  stringMembers();
  reusedMemory();
  freedByOtherThreads();
  double hidden[count] = {};
  add(::hidden, 1);
  add(hidden, 2);
  EXPECT(::hidden[0] == 1);
  if (double &first = hidden[0]) {
    add(hidden, 1);
    EXPECT(first == 3);
  }
}
