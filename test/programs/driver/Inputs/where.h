#pragma once
#include <omp.h>

static int onDevice(void) { return 1; }
#pragma omp declare variant(onDevice) match(device = {arch(spir64)})
static int bySpir(void) { return 0; }

static int onHost(void) { return 1; }
#pragma omp declare variant(onHost) match(device = {arch(x86_64)})
#pragma omp declare variant(onHost) match(device = {arch("aarch64")})
static int byHostArchitecture(void) { return 0; }

#pragma omp declare variant(onHost) match(device = {isa(sse2)})
#pragma omp declare variant(onHost) match(device = {isa(neon)})
static int byInstructions(void) { return 0; }

static inline int where(void) {
  return 1000 * omp_is_initial_device() + 100 * byHostArchitecture() + 10 * byInstructions() +
         bySpir();
}
