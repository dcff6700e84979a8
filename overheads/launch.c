// launch LAUNCHES RANGES MEMORY_LAUNCHES
//
// Times an empty region on resident data against the same work through OpenCL alone, in
// alternating rounds, and prints lines of "name value".
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { n = 64, rounds = 21 };

struct Mesh {
  double *cells;
};

static double a[n], b[n];
static struct Mesh mesh = {b};
static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;
static long regionsRun[2];

static void require(int holds, const char *what) {
  if (!holds) {
    fprintf(stderr, "failed: %s\n", what);
    exit(1);
  }
}

/// Uses the device that the regions run on, with a context and a queue of its own.
static void prepareBareLaunch(void) {
  omp_interop_t interop = omp_interop_none;
#pragma omp interop init(target : interop)
  cl_device_id device = omp_get_interop_ptr(interop, omp_ipr_device, NULL);
#pragma omp interop destroy(interop)
  require(device != NULL, "finding a device");
  const char *source = "kernel void add(global float *a) { a[get_global_id(0)] += 1; }";
  float zeros[n] = {0};
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  require(clBuildProgram(program, 1, &device, "", NULL, NULL) == CL_SUCCESS, "building a kernel");
  queue = clCreateCommandQueue(context, device, 0, NULL);
  kernel = clCreateKernel(program, "add", NULL);
  buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, sizeof zeros, zeros, NULL);
}

static void bare(void) {
  size_t items = n;
  require(clSetKernelArg(kernel, 0, sizeof buffer, &buffer) == CL_SUCCESS &&
              clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &items, NULL, 0, NULL, NULL) ==
                  CL_SUCCESS &&
              clFinish(queue) == CL_SUCCESS,
          "a bare launch");
}

static void direct(void) {
  double *p = a;
  long run = ++regionsRun[0];
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i)
    p[i] += run;
}

/// Each iteration loads the pointer, so that the kernel has to follow it.
static void indirect(void) {
  struct Mesh *meshes = &mesh;
#pragma omp target teams distribute parallel for
  for (int i = 0; i < n; ++i)
    meshes[i / n].cells[i] += 1;
  ++regionsRun[1];
}

static double secondsEach(void (*launch)(void), long count) {
  double start = omp_get_wtime();
  for (long i = 0; i < count; ++i)
    launch();
#pragma omp target update from(a[0 : 1])
  return (omp_get_wtime() - start) / count;
}

static int compare(const void *x, const void *y) {
  return (*(const double *)x > *(const double *)y) - (*(const double *)x < *(const double *)y);
}

static void report(const char *state, long launches) {
  void (*const kinds[])(void) = {bare, direct, indirect};
  const char *const names[] = {"bare", "direct", "indirect"};
  double seconds[3][rounds];
  for (int round = 0; round < rounds; ++round)
    for (int kind = 0; kind < 3; ++kind)
      seconds[kind][round] = secondsEach(kinds[kind], launches / rounds + 1);
  for (int kind = 0; kind < 3; ++kind) {
    qsort(seconds[kind], rounds, sizeof(double), compare);
    printf("%s_%s %g\n", state, names[kind], seconds[kind][rounds / 2]);
  }
}

static long residentBytes(void) {
  long pages = 0;
  FILE *file = fopen("/proc/self/statm", "r");
  require(file != NULL && fscanf(file, "%*d %ld", &pages) == 1, "reading /proc/self/statm");
  fclose(file);
  return pages * getpagesize();
}

int main(int argc, char **argv) {
  require(argc == 4, "reading three numbers");
  long launches = atol(argv[1]), ranges = atol(argv[2]), memoryLaunches = atol(argv[3]);
  prepareBareLaunch();
#pragma omp target enter data map(to : a, mesh, mesh.cells[0 : n])
  report("few", launches);

  for (long i = 0; i < ranges; ++i) {
    double *range = calloc(n, sizeof(double));
#pragma omp target enter data map(to : range[0 : n])
  }
  report("many", launches);

  printf("bytes_before %ld\n", residentBytes());
  if (memoryLaunches > 0)
    secondsEach(direct, memoryLaunches);
  printf("bytes_after %ld\n", residentBytes());

#pragma omp target exit data map(from : a, mesh.cells[0 : n])
  for (int i = 0; i < n; ++i)
    require(a[i] == regionsRun[0] * (regionsRun[0] + 1) / 2 && b[i] == regionsRun[1],
            "checking the results");
}
