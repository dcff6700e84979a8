// Diffusion around a ring that MPI ranks share. Each keeps its piece on its own device, and trades
// only the two cells at its ends.
//
//   OMPI_CC=aclang mpicc -O3 -fopenmp-targets=spir64 halo.c -lm -o halo && mpirun -n 2 ./halo

#include <aclang/opencl.h>
#include <math.h>
#include <mpi.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

enum { Cells = 1000, Steps = 40 };

static int rank, ranks;

static void trade(double *cells) {
  int left = (rank + ranks - 1) % ranks, right = (rank + 1) % ranks;
  MPI_Sendrecv(&cells[1], 1, MPI_DOUBLE, left, 0, &cells[Cells + 1], 1, MPI_DOUBLE, right, 0,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
  MPI_Sendrecv(&cells[Cells], 1, MPI_DOUBLE, right, 1, &cells[0], 1, MPI_DOUBLE, left, 1,
               MPI_COMM_WORLD, MPI_STATUS_IGNORE);
}

static void exchange(double *cells) {
  if (aclang_host_reaches_device(omp_get_default_device())) {
#pragma omp target data use_device_ptr(cells)
    trade(cells);
  } else {
#pragma omp target update from(cells[1 : 1])
#pragma omp target update from(cells[Cells : 1])
    trade(cells);
#pragma omp target update to(cells[0 : 1])
#pragma omp target update to(cells[Cells + 1 : 1])
  }
}

static void diffuse(double *from, double *to) {
  exchange(from);
#pragma omp target teams distribute parallel for
  for (int i = 1; i <= Cells; i++)
    to[i] = 0.25 * from[i - 1] + 0.5 * from[i] + 0.25 * from[i + 1];
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);

  // A wave keeps its shape, and each step shrinks it by a known factor.
  static double a[Cells + 2], b[Cells + 2];
  double angle = 2 * acos(-1) * 37 / (Cells * ranks);
  for (int i = 1; i <= Cells; i++)
    a[i] = sin(angle * (rank * Cells + i));

#pragma omp target data map(a) map(alloc : b)
  for (int step = 0; step < Steps; step += 2) {
    diffuse(a, b);
    diffuse(b, a);
  }

  int wrong = 0;
  double factor = pow(0.5 + 0.5 * cos(angle), Steps);
  for (int i = 1; i <= Cells; i++)
    wrong += !(fabs(a[i] - factor * sin(angle * (rank * Cells + i))) < 1e-12);
  printf("rank %d on device %d: %d cells are wrong\n", rank, omp_get_default_device(), wrong);
  MPI_Finalize();
  return wrong != 0;
}
