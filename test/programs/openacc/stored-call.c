// REQUIRES: x86_64
// RUN: %aclang %openacc %s %S/Inputs/call-v1.o -o %t && %on-device %t
// An object whose host code makes OpenACC calls of format 1.
#include "check.h"
#include <openacc.h>

struct Field {
  int count;
  double *values;
};

void send(struct Field *field);
void fill(struct Field *field, int newOffset);
void fetch(struct Field *field);
double sumOfRows(double **rows, int m, int n, const double *scale);

#pragma acc routine seq
int weight(int i) { return 2 * i; }

int main(void) {
  double values[6] = {0};
  struct Field field = {6, values};
  send(&field);
  fill(&field, 5);
  EXPECT(acc_is_present(values, sizeof values) && values[5] == 0);
  fetch(&field);
  EXPECT(!acc_is_present(values, sizeof values) && values[0] == 5 && values[5] == 15);

  double *rows[] = {values + 3, values}, scale[] = {1, 10, 100};
  EXPECT(sumOfRows(rows, 2, 3, scale) == 16 + 200 + 2400);
}
