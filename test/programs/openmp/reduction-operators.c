// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// Each operator starts from its own identity and folds in the original value, on every type.
#include "check.h"

enum { N = 1001 };

#define PRAGMA(...) _Pragma(#__VA_ARGS__)
// clang-format off
#define REDUCE                                                                                     \
  PRAGMA(omp target teams distribute parallel for reduction(+ : sum, rest) reduction(* : product)  \
         reduction(min : low) reduction(max : high) reduction(&& : all) reduction(|| : any))
// clang-format on

#define ARITHMETIC(T, offset)                                                                      \
  {                                                                                                \
    T sum = 2, rest = 100, product = 3, low = 120, high = offset - 1, all = 1, any = 0;            \
    REDUCE for (int i = 0; i < N; i++) {                                                           \
      sum += i % 9 == 0;                                                                           \
      rest -= i % 100 == 0;                                                                        \
      product *= i % 400 == 0 ? 2 : 1;                                                             \
      low = i % 50 + 9 < low ? i % 50 + 9 : low;                                                   \
      high = i % 50 + offset > high ? i % 50 + offset : high;                                      \
      all = all && i < N;                                                                          \
      any = any || i == 777;                                                                       \
    }                                                                                              \
    EXPECT(sum == 114 && rest == 89 && product == 24);                                             \
    EXPECT(low == 9 && high == offset + 49 && all == 1 && any == 1);                               \
  }

int main(void) {
  ARITHMETIC(signed char, -100)
  ARITHMETIC(unsigned short, 1)
  ARITHMETIC(int, -100)
  ARITHMETIC(unsigned long, 1)
  ARITHMETIC(float, -100)
  ARITHMETIC(double, -100)

  unsigned long mask = ~1UL;
  unsigned char flags = 128;
  int parity = 1 << 20, down = 0;
  _Bool every = 1, some = 0, summed = 0;
#pragma omp target teams distribute parallel for reduction(& : mask) reduction(| : flags)          \
    reduction(^ : parity) reduction(- : down) reduction(&& : every) reduction(|| : some)           \
    reduction(+ : summed)
  for (int i = 0; i < N; i++) {
    mask &= ~(1UL << (40 + i % 4));
    flags |= 1 << i % 3;
    parity ^= i;
    down -= 2;
    every = every && i != 500;
    some = some || i < 0;
    summed += 1;
  }
  EXPECT(mask == ~(1UL | 15UL << 40) && flags == 135 && parity == (1 << 20 | 1000));
  EXPECT(down == -2 * N && !every && !some && summed == 1);
}
