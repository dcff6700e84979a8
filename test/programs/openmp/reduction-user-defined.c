// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// Reductions with the program's own operators, and on sections of several dimensions.
#include "check.h"

#include <limits.h>
#include <omp.h>

struct Best {
  int value, index;
};

static void keepBetter(struct Best *out, const struct Best *in) {
  if (in->value < out->value || (in->value == out->value && in->index < out->index))
    *out = *in;
}

#pragma omp declare reduction(best : struct Best : keepBetter(&omp_out, &omp_in)) initializer(omp_priv = {INT_MAX, -1})
#pragma omp declare reduction(either : unsigned : omp_out |= omp_in)
#pragma omp declare reduction(least : int : omp_out = omp_in < omp_out ? omp_in : omp_out) initializer(omp_priv = omp_orig)

int main(void) {
  enum { n = 5000 };
  struct Best best = {INT_MAX, -1}, byParity[2] = {best, best}, ofTeam[3];
  unsigned bits = 1U << 31;
  int least = 40, table[4][5] = {{0}};
#pragma omp target teams distribute parallel for reduction(best : best, byParity) reduction(either : bits) reduction(least : least) reduction(+ : table[1 : 2][0 : 5])
  for (int i = 0; i < n; ++i) {
    struct Best here = {(i - 1234) * (i - 1234), i};
    keepBetter(&best, &here);
    keepBetter(&byParity[i % 2], &here);
    bits |= 1U << i % 8;
    least = i + 50 < least ? i + 50 : least;
    ++table[1 + i % 2][i % 5];
  }
  EXPECT(best.index == 1234 && byParity[0].value == 0 && byParity[1].index == 1233);
  EXPECT(bits == 0x800000ff && least == 40);
  for (int i = 0; i < 20; ++i)
    EXPECT(table[i / 5][i % 5] == (i >= 5 && i < 15 ? n / 10 : 0));

#pragma omp target teams num_teams(3) thread_limit(8) map(from : ofTeam)
  {
    struct Best own = {INT_MAX, -1};
    int goal = 10 * omp_get_team_num();
#pragma omp parallel for reduction(best : own)
    for (int i = 0; i < 100; ++i)
      keepBetter(&own, &(struct Best){abs(i - goal), i});
    ofTeam[omp_get_team_num()] = own;
  }
  EXPECT(ofTeam[0].index == 0 && ofTeam[1].index == 10 && ofTeam[2].index == 20);
}
