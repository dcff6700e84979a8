// A scop leaves pointers and globals as the sequential program would, or else runs on the host.
// RUN: %aclangxx -O2 -fscop -I %checkout/test/support %s -o %t && %on-device %t
// RUN: %t host 2>&1 | FileCheck %s
#include "check.h"

#include <utility>

namespace {

constexpr int N = 8;
int data[N], others[N], *cursor = data;
int scale = 3, calls = 0;

int scaled(int value) { return value * scale; }
int counted(int value) { return value + ++calls; }
int ticket() {
  static int last = 0;
  return ++last;
}

void swapsBuffers(int steps) {
  int *from = data;
  int *to = others;
#pragma scop
  for (int t = 0; t < steps; t++) {
    for (int i = 0; i < N; i++)
      to[i] = t;
    std::swap(from, to);
  }
#pragma endscop
  EXPECT(from == others && from[0] == steps - 1);
}

void advances(int *&next) {
#pragma scop
  for (int i = 0; i < 3; i++)
    *next++ = *cursor++ + i;
#pragma endscop
}

void storesAddresses() {
  int cells[N];
  int *rows[N / 2];
#pragma scop
  for (long i = 0; i < N / 2; i++) {
    cells[2 * i] = 1;
    rows[i] = &cells[2 * i];
  }
#pragma endscop
  EXPECT(rows[1] == &cells[2] && *rows[3] == 1);
}

void changesThroughAlias() {
  int *pointer = data;
  int **alias = &pointer;
#pragma scop
  for (int i = 0; i < 4; i++) {
    *alias += 1;
    *pointer = i;
  }
#pragma endscop
  EXPECT(pointer == data + 4 && data[4] == 3);
}

void usesGlobalsInFunctions() {
  scale = 5;
#pragma scop
  for (int i = 0; i < N; i++)
    data[i] = counted(scaled(i));
#pragma endscop
  EXPECT(data[2] == 13 && calls == N);
}

void staysOnHost(int **alias) {
  EXPECT(ticket() == 1);
  // CHECK: pointers.cpp:[[@LINE+1]]: warning: {{.*}} uses a 'static' variable
#pragma scop
  for (int &each : data)
    each = ticket();
#pragma endscop
  EXPECT(data[0] == 2 && ticket() == N + 2);

  // CHECK: pointers.cpp:[[@LINE+1]]: warning: {{.*}} may change 'calls' through a function
#pragma scop
  for (int &each : others) {
    counted(0);
    each = calls;
  }
#pragma endscop
  EXPECT(others[N - 1] == N);

  // CHECK: pointers.cpp:[[@LINE+1]]: warning: {{.*}} may change 'cursor' through 'alias'
#pragma scop
  for (int i = 0; i < 4; i++) {
    *alias += 1;
    *cursor = -i;
  }
#pragma endscop
  EXPECT(data[4] == -3);
}

} // namespace

int main(int count, char **) {
  if (count > 1) {
    staysOnHost(&cursor);
    return 0;
  }
  swapsBuffers(5);
  int *next = others;
  advances(next);
  EXPECT(next == others + 3 && cursor == data + 3 && others[2] == 5);
  storesAddresses();
  changesThroughAlias();
  usesGlobalsInFunctions();
}
