// RUN: %aclang -O2 %offload %s -o %t && %on-device %t
// RUN: env ACLANG_DEVICE_CLASS=gpu %on-device %t
// A program that asks for its teams and threads gets the counts that it named.
#include "check.h"
#include <omp.h>

int main(int argc, char **argv) {
  int seen[3][5] = {0}, serial[3] = {0}, threads = 4 + argc;
#pragma omp target teams num_teams(3) thread_limit(8)
  {
    int team = omp_get_team_num();
    serial[team] += 10 * omp_get_num_threads() + omp_get_thread_num();
#pragma omp parallel num_threads(threads)
    seen[team][omp_get_thread_num()] += 10 * omp_get_num_teams() + omp_get_num_threads();
  }
  for (int i = 0; i < 15; i++)
    EXPECT(seen[i / 5][i % 5] == 35 && serial[i / 5] == 10);

  int owner[50];
#pragma omp target teams distribute parallel for num_teams(2) num_threads(3)                       \
    dist_schedule(static, 12) schedule(static, 2)
  for (int i = 0; i < 50; i++)
    owner[i] = 10 * omp_get_team_num() + omp_get_thread_num();
  for (int i = 0; i < 50; i++)
    EXPECT(owner[i] == 10 * (i / 12 % 2) + i % 12 / 2 % 3);

  // Work shared out by hand, over whatever counts the device chooses.
  int visits[1000] = {0};
#pragma omp target teams
#pragma omp parallel
  for (int i = omp_get_team_num() * omp_get_num_threads() + omp_get_thread_num(); i < 1000;
       i += omp_get_num_teams() * omp_get_num_threads())
    visits[i]++;
  for (int i = 0; i < 1000; i++)
    EXPECT(visits[i] == 1);

  int count = 0, limit = 0;
#pragma omp target teams num_teams(1) thread_limit(3) map(count, limit)
#pragma omp parallel num_threads(7)
  if (omp_get_thread_num() == 0)
    count = omp_get_num_threads(), limit = omp_get_thread_limit();
  EXPECT(count == 3 && limit == 3);
}
