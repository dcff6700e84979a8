// RUN: %aclang -O2 %openacc -Werror %s -o %t
// RUN: %on-device %t
#include "check.h"

enum { n = 200, m = 30 };
int a[n][m];

static void operators(void) {
  long sum = 5;
  double product = 3, least = 1e9;
  int most = -1, all = 1, any = 0;
  unsigned char bitAnd = 0xff, bitOr = 0, bitXor = 1;
#pragma acc parallel loop gang vector reduction(+ : sum) reduction(* : product)                    \
    reduction(min : least) reduction(max : most) reduction(&& : all) reduction(|| : any)           \
    reduction(& : bitAnd) reduction(| : bitOr) reduction(^ : bitXor)
  for (int i = 0; i < n; i++) {
    int value = a[i][0];
    sum += value;
    product *= i % 50 == 0 ? 2 : 1;
    least = value + 0.5 < least ? value + 0.5 : least;
    most = value > most ? value : most;
    all = all && value < n;
    any = any || value == 77;
    bitAnd &= value | 0x81;
    bitOr |= value & 0x18;
    bitXor ^= value;
  }
  EXPECT(sum == 5 + n * (n - 1) / 2 && product == 48 && least == 0.5 && most == n - 1);
  EXPECT(all && any && bitAnd == 0x81 && bitOr == 0x18 && bitXor == 1);
}

static void levels(void) {
  int expected = m * n * (n - 1) / 2 + n * m * (m - 1) / 2;
  int inner = 0, outer = 0, rowSums[n], elements[n], row;
#pragma acc parallel loop gang
  for (int i = 0; i < n; i++) {
#pragma acc loop vector reduction(+ : inner)
    for (int j = 0; j < m; j++)
      inner += a[i][j];
  }
#pragma acc parallel reduction(+ : outer)
  {
#pragma acc loop gang
    for (int i = 0; i < n; i++) {
      row = 1;
      elements[i] = 2;
#pragma acc loop worker reduction(+ : row, elements[i])
      for (int j = 0; j < m; j++) {
        row += a[i][j];
        elements[i] += a[i][j];
        outer += a[i][j];
      }
      rowSums[i] = row;
    }
  }
  EXPECT(inner == expected && outer == expected);
  for (int i = 0; i < n; i++)
    EXPECT(rowSums[i] == 1 + m * i + m * (m - 1) / 2 && elements[i] == rowSums[i] + 1);
}

static void aggregates(void) {
  int *bins = calloc(10, sizeof *bins);
  struct {
    int count;
    double sum;
  } whole = {1, 1}, part = {2, 2};
#pragma acc parallel loop gang reduction(+ : bins[2 : 5], whole, part.sum)
  for (int i = 0; i < n; i++) {
#pragma acc loop vector
    for (int j = 0; j < m; j++)
      bins[2 + j % 5] += 1;
    whole.count += 1;
    whole.sum += 0.5;
    part.sum += part.count;
  }
  for (int i = 0; i < 10; i++)
    EXPECT(bins[i] == (i >= 2 && i < 7 ? n * m / 5 : 0));
  EXPECT(whole.count == n + 1 && whole.sum == n / 2 + 1 && part.sum == 2 * n + 2);
  free(bins);
}

static void atomics(void) {
  int next = 0, order[n] = {0}, bins[4] = {0}, swapped = -1, seen = 0, flips = 0, calls[n] = {0};
  double total = 0;
  short narrow = 0;
#pragma acc parallel loop copy(next, swapped, seen, flips, total, narrow)
  for (int i = 0; i < n; i++) {
    int ticket, before, now;
#pragma acc atomic capture
    ticket = next++;
    order[ticket]++;
#pragma acc atomic
    bins[i % 4] = bins[i % 4] + 2;
#pragma acc atomic update
    flips = 1 - flips;
#pragma acc atomic update
    total += 0.25 * ++calls[i];
#pragma acc atomic capture
    {
      before = swapped;
      swapped = i;
    }
#pragma acc atomic capture
    {
      narrow -= 3;
      now = narrow;
    }
#pragma acc atomic
    seen += before + now;
#pragma acc atomic read
    now = next;
#pragma acc atomic write
    a[i][1] = now > ticket;
  }
  for (int i = 0; i < n; i++)
    EXPECT(order[i] == 1 && calls[i] == 1 && a[i][1] == 1);
  EXPECT(bins[3] == n / 2 && flips == 0 && total == n / 4 && narrow == -3 * n);
  EXPECT(seen + swapped == n * (n - 1) / 2 - 1 - 3 * n * (n + 1) / 2);
}

int main(void) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      a[i][j] = i + j;
  operators();
  levels();
  aggregates();
  atomics();
}
