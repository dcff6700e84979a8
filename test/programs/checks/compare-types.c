// The compare mode judges members, and what they point to, each by its own type.
// RUN: %aclang -O2 %offload -foffload-check=compare --kernel-formats=source %s -o %t
// RUN: not %t 2>&1 | FileCheck %s --implicit-check-not=error:
#include "check.h"
#include <complex.h>
#include <omp.h>
#include <stdint.h>

#define EITHER(onDevice, onHost) (omp_is_initial_device() ? (onHost) : (onDevice))

struct Particle {
  int id;
  float position[3];
  struct {
    char kind;
    double charge;
  } state;
};

struct Mesh {
  float *values;
  int *owners;
  struct Mesh *next;
};

struct Flags {
  unsigned isSet : 1;
  double value;
};

static void members(void) {
  struct Particle p[2] = {{0, {1.5f}}, {0, {1.5f}}};
  // CHECK: error: after this region, member 'id' of element 1 of 'p' is 1000 on the device, but 7 on the host
#pragma omp target
  p[1].id = EITHER(1000, 7);
  // CHECK: error: after this region, member 'position[2]' of element 0 of 'p' is 2 on the device, but 1 on the host
#pragma omp target
  p[0].position[2] = EITHER(2, 1);
  // CHECK: error: after this region, member 'state.charge' of element 1 of 'p' is 1000.5 on the device, but 1000 on the host
#pragma omp target
  p[1].state.charge = EITHER(1000.5, 1000);

  struct Flags flags = {0};
  // CHECK: error: after this region, the word at byte 0 of 'flags' is 0x1 on the device, but 0x0 on the host
#pragma omp target
  flags.isSet = EITHER(1, 0);

  struct {
    float mass, fraction;
  } cell;
  // CHECK: error: after this region, member 'fraction' of 'cell' is 0.25 on the device, but 7.5 on the host
#pragma omp target map(from : cell)
  cell.mass = 1e6, cell.fraction = EITHER(0.25, 7.5);

  float complex z[2] = {0};
  // CHECK: error: after this region, member 're' of element 1 of 'z' is 2 on the device, but 1 on the host
#pragma omp target
  z[1] = EITHER(2.f, 1.f) + I;
}

static void pointees(void) {
  float values[4] = {1, 1, 1, 1};
  int owners[4] = {1 << 30, 1 << 30, 1 << 30, 1 << 30};
  struct Mesh inner = {.owners = owners};
  struct Mesh mesh = {.values = values, .next = &inner};
  // CHECK: error: after this region, element 2 of 'mesh.values' is 2 on the device, but 1 on the host
#pragma omp target map(mesh, mesh.values[0 : 4])
  mesh.values[2] = EITHER(2, 1);
#pragma omp target enter data map(to : inner, inner.owners[0 : 4])
  // CHECK: error: after this region, element 2 of 'inner.owners' is 2 on the device, but 1 on the host
#pragma omp target map(mesh, mesh.next[0 : 1])
  mesh.next->owners[2] = EITHER(2, 1);
}

static void addressesAsIntegers(void) {
  double values[4] = {0};
  uintptr_t places[2] = {0};
#pragma omp target
  places[0] = (uintptr_t)&values[1];
  // CHECK: error: after this region, element 1 of 'places' is {{[0-9]+}} on the device, but 7 on the host
#pragma omp target
  places[1] = EITHER((uintptr_t)&values[1], 7);
}

static void roundingPasses(void) {
  struct Particle p = {0};
  double complex z = 0;
  _Alignas(double) char pool[16] = {0};
#pragma omp target map(z)
  {
    p.position[1] = EITHER(1.0000001f, 1);
    z = 1 + EITHER(1e-17, -1e-17) * I;
    ((double *)pool)[1] = EITHER(1 + 1e-15, 1);
  }
  EXPECT(p.position[1] > 1);

  struct Row {
    int length;
    double values[];
  } *row = calloc(1, sizeof *row + 4 * sizeof(double));
#pragma omp target map(row->length, row->values[0 : 4])
  row->values[1] = EITHER(1 + 1e-15, 1);

  struct Header {
    int kind;
  };
  struct Whole {
    struct Header header;
    double value;
  } whole = {0};
  struct Header *header = &whole.header;
#pragma omp target data map(whole)
#pragma omp target
  ((struct Whole *)header)->value = EITHER(1 + 1e-15, 1);
}

int main(void) {
  members();
  pointees();
  addressesAsIntegers();
  roundingPasses();
  // CHECK: error: -foffload-check found 9 mistakes
}
