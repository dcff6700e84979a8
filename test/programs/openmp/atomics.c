// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// No atomic update is lost, whatever its type and operator.
#include "check.h"

enum { N = 4000 };

int main(void) {
  struct {
    int count, flipped, next, written;
    unsigned bits;
    long wide;
    float single;
    double real, product;
    short shorts[2];
    unsigned char bytes[4];
  } s = {.product = 1, .flipped = 3};
  int tickets[N] = {0};
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
#pragma omp atomic
    s.count--;
#pragma omp atomic
    s.flipped = 10 - s.flipped;
#pragma omp atomic
    s.bits |= 1u << i % 32;
#pragma omp atomic
    s.wide += 1L << 32;
#pragma omp atomic
    s.single += 0.5;
#pragma omp atomic update
    s.real = s.real - i;
#pragma omp atomic
    s.product *= i % 1000 ? 1 : 2;
#pragma omp atomic
    s.shorts[i % 2] += 2;
#pragma omp atomic
    s.bytes[i % 4]++;
#pragma omp atomic write
    s.written = 9;
    int mine, read;
#pragma omp atomic read
    read = s.written;
#pragma omp atomic capture
    mine = s.next++;
    tickets[mine] += read;
  }
  EXPECT(s.count == -N && s.flipped == 3 && s.bits == ~0u && s.wide == (long)N << 32);
  EXPECT(s.single == N / 2 && s.real == -N * (N - 1) / 2 && s.product == 16);
  EXPECT(s.shorts[0] == N && s.shorts[1] == N && s.bytes[3] == N / 4 % 256);
  for (int i = 0; i < N; i++)
    EXPECT(tickets[i] == 9);

  int counts[4];
#pragma omp target teams distribute map(from : counts)
  for (int team = 0; team < 4; team++) {
    int count = team;
#pragma omp parallel for
    for (int i = 0; i < 100; i++) {
#pragma omp atomic
      count++;
    }
    counts[team] = count;
  }
  EXPECT(counts[0] == 100 && counts[3] == 103);
}
