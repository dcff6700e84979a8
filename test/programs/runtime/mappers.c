// RUN: %aclang %offload --offload-arch=cpu --kernel-formats=source %s -o %t && %on-device %t
// User-defined mappers: nested, over arrays, with updates, and the counts that they leave.
#include "check.h"
#include <omp.h>

typedef struct { int n; double *data; } Vector;
#pragma omp declare mapper(Vector v) map(v, v.data[0:v.n])
#pragma omp declare mapper(firstOnly : Vector v) map(v.n, v.data, v.data[0:1])
typedef struct { int rows; Vector *row; Vector extra; } Matrix;
#pragma omp declare mapper(Matrix m) map(m.rows, m.row, m.row[0:m.rows], m.extra)

static int present(const void *p) { return omp_target_is_present(p, omp_get_default_device()); }

static void doubleRows(Vector *rows, int count) {
#pragma omp target map(rows[0:count])
  for (int i = 0; i < count; ++i)
    for (int j = 0; j < rows[i].n; ++j)
      rows[i].data[j] *= 2;
}

int main(void) {
  double cells[4][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
  Vector rows[4] = {{3, cells[0]}, {2, cells[1]}, {3, cells[2]}, {0, NULL}};
  doubleRows(rows, 4);
  EXPECT(cells[0][2] == 6 && cells[1][1] == 10 && cells[1][2] == 6 && cells[2][0] == 14);
  EXPECT(rows[1].data == cells[1] && !present(rows) && !present(cells[1]));

  Matrix m = {3, rows, {3, cells[3]}};
#pragma omp target
  m.extra.data[0] = m.row[2].data[1] + m.rows;
  EXPECT(cells[3][0] == 19 && m.row == rows && !present(&m) && !present(cells[2]));

  // Two entries need two exits, for the struct and for what it points to.
#pragma omp target enter data map(to : rows)
#pragma omp target enter data map(to : rows)
  doubleRows(rows, 3);
  EXPECT(cells[0][0] == 2);
#pragma omp target update from(rows[0:2:2])
  EXPECT(cells[0][0] == 4 && cells[1][0] == 8 && cells[2][0] == 28 && rows[0].data == cells[0]);
  cells[0][0] = cells[0][1] = 100;
#pragma omp target update to(mapper(firstOnly) : rows[0])
  doubleRows(rows, 1);
#pragma omp target exit data map(always, from : rows)
  EXPECT(cells[0][0] == 200 && cells[0][1] == 16 && present(rows) && present(cells[2]));
#pragma omp target exit data map(release : rows)
  EXPECT(!present(rows) && !present(cells[0]) && !present(cells[2]));

#pragma omp target enter data map(to : m)
#pragma omp target enter data map(to : m)
#pragma omp target exit data map(delete : m)
  EXPECT(!present(&m) && !present(rows) && !present(cells[1]) && !present(cells[3]));

  // What the mapper reaches keeps the count that it had.
#pragma omp target data map(cells)
  {
    doubleRows(rows, 3);
    EXPECT(present(cells[1]) && !present(rows) && cells[0][0] == 200);
  }
  EXPECT(cells[0][0] == 400 && !present(cells));
}

// Clang crashes on a mapper under UBSan.
// UNSUPPORTED: sanitized
