// The source of call-v1.o. Never rebuild that object: it stands for those that users have kept.
// It was made with: aclang -O2 -fopenacc -c call-v1.c

struct Field {
  int count;
  double *values;
};

static int offset = 3;
#pragma acc declare copyin(offset)

#pragma acc routine seq
int weight(int i);

void send(struct Field *field) {
#pragma acc enter data copyin(field[0:1]) create(field->values[0:field->count])
}

void fill(struct Field *field, int newOffset) {
  offset = newOffset;
#pragma acc update device(offset) async(1)
#pragma acc parallel loop default(present) async(1)
  for (int i = 0; i < field->count; ++i)
    field->values[i] = weight(i) + offset;
#pragma acc wait(1)
}

void fetch(struct Field *field) {
#pragma acc exit data copyout(field->values[0:field->count]) delete(field[0:1]) finalize
}

double sumOfRows(double **rows, int m, int n, const double *scale) {
  double sum = 0;
#pragma acc data copyin(rows[0:m][0:n])
#pragma acc kernels
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j)
      sum += rows[i][j] * scale[j];
  return sum;
}
