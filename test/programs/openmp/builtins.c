// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Builtins, strings, the heap, and recursion that ends, give the host's answers.
#include "check.h"

#include <assert.h>
#include <omp.h>
#include <stdint.h>
#include <string.h>

static int gcd(int a, int b) { return b == 0 ? a : gcd(b, a % b); }

static double power(double x, int n) {
  if (n == 0)
    return 1;
  int half = n / 2;
  double root = power(x, half);
  return n % 2 != 0 ? root * root * x : root * root;
}

static void report(int isWanted, int *code) {
  if (isWanted)
    *code = 1;
}

static void countCleanup(long **counter) { ++**counter; }

static void compute(uint64_t x, long *out) {
  assert(x != 0);
  report(x == 0, NULL);
  *out++ = __builtin_popcountll(x) + 100 * __builtin_clz(x) + 10000 * __builtin_ctzl(x);
  *out++ = __builtin_ffs(x) + 100 * __builtin_parityll(x) + 1000 * __builtin_clrsb(x);
  *out++ = __builtin_clzg((uint8_t)x, -1) + 100 * __builtin_ctzg((uint16_t)(x << 16), -1);
  *out++ = __builtin_bswap64(x) ^ __builtin_bswap16(x) ^ __builtin_bitreverse32(x);
  *out++ = __builtin_rotateleft64(x, 9) ^ __builtin_rotateright32(x, 5);
  long wide;
  int narrow;
  unsigned positive;
  *out++ = __builtin_mul_overflow((long)x, (long)x, &wide) + 2 * __builtin_add_overflow((int)x, INT32_MAX, &narrow) +
           4 * __builtin_sub_overflow((unsigned)x, 1000, &positive);
  *out++ = wide ^ narrow ^ positive;
  char text[16];
  strcpy(text, x % 2 != 0 ? "odd" : "even");
  memmove(text + 1, text, 5);
  *out++ = strlen(text) + 10 * (strcmp(text, "eeven") == 0) + 100 * (memcmp(text, "oo", 2) < 0);
  long *grown = realloc(calloc(3, sizeof(long)), 100 * sizeof(long));
  {
    __attribute__((cleanup(countCleanup))) long *counter = &grown[2];
#pragma unroll
    for (int i = 0; i < 4; ++i)
      *counter += i;
  }
  *out++ = grown[2];
  free(grown);
  int *chosen = x % 2 != 0 ? (int[]){1, 2, 3} : (int[]){4, 5, 6};
  *out++ = chosen[x % 3];
  *out++ = gcd(x % 1000, 360) + (long)power(x % 3, 13);
}

int main(void) {
  enum { cases = 500, results = 11 };
  static long device[cases][results];
#pragma omp target teams distribute parallel for map(from : device)
  for (int i = 0; i < cases; ++i)
    compute((i + 1) * 0x1234567ULL >> i % 20, device[i]);
  for (int i = 0; i < cases; ++i) {
    long host[results];
    compute((i + 1) * 0x1234567ULL >> i % 20, host);
    EXPECT(memcmp(host, device[i], sizeof host) == 0);
  }

  omp_allocator_handle_t wide;
  const omp_alloctrait_t traits[] = {{omp_atk_alignment, 4096}};
  int misaligned = -1, reused = 0, refused = 0;
#pragma omp target uses_allocators(wide(traits)) map(misaligned, reused, refused)
  {
    _Alignas(64) char local[3];
    void *first = omp_alloc(10, wide);
    misaligned = (uintptr_t)first % 4096 + (uintptr_t)local % 64;
    omp_free(first, wide);
    reused = omp_alloc(20, wide) == first;
    refused = malloc((size_t)1 << 40) == NULL;
  }
  EXPECT(misaligned == 0 && reused && refused);
}
