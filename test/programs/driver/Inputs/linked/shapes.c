#include "shapes.h"

int scale = 2;
int offsets[3] = {10, 20, 30};
static int tickets = 100;
int weights[2] = {1, 2};
#pragma omp declare target to(tickets) link(weights)

int multiply(int a, int b);

#pragma omp declare target
int area(const struct Box *box) { return multiply(box->width, box->height) * scale; }
struct Box turned(struct Box box) { return (struct Box){box.height, box.width}; }
int nextTicket(void) { return tickets++ + offsets[2]; }
int firstWeighted(const int *values) { return values[0] * weights[1]; }
// No region calls this one, so that it does not matter that no device could.
int factorial(int n) { return n < 2 ? 1 : n * factorial(n - 1); }
#pragma omp end declare target
