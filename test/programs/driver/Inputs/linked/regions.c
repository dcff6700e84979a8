#include "check.h"
#include "shapes.h"

extern int weights[2];
static int tickets = 5;
#pragma omp declare target to(tickets) link(weights)

int firstWeighted(const void *values);
int sevenOnDevice(void);
#pragma omp declare variant(sevenOnDevice) match(device = {kind(nohost)})
int seven(void) { return -1; }

void checkRegions(void) {
  int areas[50];
#pragma omp target teams distribute parallel for map(from : areas)
  for (int i = 0; i < 50; i++) {
    struct Box box = turned((struct Box){i, 3});
    areas[i] = area(&box) + box.width;
  }
  for (int i = 0; i < 50; i++)
    EXPECT(areas[i] == 6 * i + 3);

  // A region that needs no link, between two that do.
#pragma omp target
  tickets++;

  int got[5] = {4};
  weights[1] = 9;
#pragma omp target map(got, weights)
  {
    got[0] = firstWeighted(got);
    got[1] = nextTicket();
    offsets[2] = tickets;
    got[2] = nextTicket();
    scale = 5;
    got[3] = area(&(struct Box){2, 2});
    got[4] = seven();
  }
  EXPECT(got[0] == 36 && got[1] == 130 && got[2] == 107 && got[3] == 20 && got[4] == 7);
}
