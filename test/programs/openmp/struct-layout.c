// RUN: %aclang -O0 %offload %s -o %t && %on-device %t
// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Structs, unions, bit-fields and packed members have the host's layout.
#include "check.h"
#include <stdbool.h>
#include <string.h>

enum { N = 20 };
enum Colour { Red = -1, Green = 70000 };

struct __attribute__((packed)) Packed {
  char tag;
  double value;
  short pair[2];
};

struct Record {
  char letter;
  _Alignas(32) double weight;
  bool flag;
  enum Colour colour;
  struct {
    unsigned low : 3;
    int negative : 5;
    unsigned : 0;
    unsigned long wide : 40;
    bool bit : 1;
  } bits;
  union {
    float real;
    unsigned raw;
    unsigned char bytes[4];
  };
  struct Packed packed, copy;
  int results[4];
};

static void fill(struct Record *r, int i) {
  r->letter = "abc"[i % 3];
  r->weight = i / 4.0;
  r->flag = i & 2;
  r->colour = i % 2 ? Red : Green;
  r->results[0] = (r->bits.low = i);
  r->bits.negative = -i;
  r->results[1] = r->bits.negative--;
  r->bits.wide = 0xffffffff00 + 20 * i;
  r->bits.bit = i & 4;
  r->results[2] = (r->bits.low += 5);
  r->real = i;
  r->bytes[0] = r->raw >> 23;
  r->packed = (struct Packed){.value = i, .pair = {[1] = -i}};
  r->packed.value *= 1.5;
  r->copy = i % 2 ? r->packed : (struct Packed){'x'};
  r->copy.pair[0]++;
  r->results[3] = sizeof *r + r->bits.bit + (r->bits.negative >> 1);
}

static struct Record device[N], host[N];

int main(void) {
#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++)
    fill(&device[i], i);
  for (int i = 0; i < N; i++)
    fill(&host[i], i);
  EXPECT(memcmp(device, host, sizeof host) == 0);

#pragma omp target teams distribute parallel for
  for (int i = 0; i < N; i++) {
    struct Record local = {0};
    fill(&local, N - 1 - i);
    device[i] = local;
  }
  for (int i = 0; i < N; i++) {
    const struct Record *a = &device[i], *b = &host[N - 1 - i];
    EXPECT(a->weight == b->weight && a->bits.wide == b->bits.wide && a->raw == b->raw);
    EXPECT(a->copy.value == b->copy.value && a->results[3] == b->results[3]);
  }
}
