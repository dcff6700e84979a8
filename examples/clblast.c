// CLBlast multiplies a matrix that a region has made, and another region sums the result. Nothing
// but that sum crosses to the host.
//
//   aclang -O3 -fopenmp-targets=spir64 clblast.c -lclblast -lOpenCL -o clblast && ./clblast

#include <aclang/opencl.h>
#include <clblast_c.h>
#include <omp.h>
#include <stdio.h>

enum { N = 100 };

static float a[N][N], x[N], y[N];

static CLBlastStatusCode multiply(int device) {
  size_t offsets[3];
  cl_mem buffers[3] = {aclang_cl_buffer(a, &offsets[0], device),
                       aclang_cl_buffer(x, &offsets[1], device),
                       aclang_cl_buffer(y, &offsets[2], device)};
  cl_command_queue queue = aclang_cl_queue(device);
  CLBlastStatusCode status =
      CLBlastSgemv(CLBlastLayoutRowMajor, CLBlastTransposeNo, N, N, 1, buffers[0],
                   offsets[0] / sizeof(float), N, buffers[1], offsets[1] / sizeof(float), 1, 1,
                   buffers[2], offsets[2] / sizeof(float), 1, &queue, NULL);
  for (int i = 0; i < 3; i++)
    clReleaseMemObject(buffers[i]);
  return status;
}

int main(void) {
  float sum = 0;
  CLBlastStatusCode status;
#pragma omp target data map(alloc : a, x, y)
  {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < N; i++) {
      x[i] = 2, y[i] = 1;
      for (int j = 0; j < N; j++)
        a[i][j] = (float)(i + j);
    }
    status = multiply(omp_get_default_device());
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < N; i++)
      sum += y[i];
  }
  float expected = 2 * N * N * (N - 1) + N;
  printf("CLBlast's status is %d, and the sum is %.0f of %.0f\n", status, sum, expected);
  return status != CLBlastSuccess || sum != expected;
}
