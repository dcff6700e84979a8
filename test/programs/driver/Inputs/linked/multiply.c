#ifndef BIAS
#define BIAS 0
#endif

static int tickets;
#pragma omp declare target to(tickets)

int multiply(int a, int b) { return a * b + tickets + BIAS; }
#pragma omp declare target to(multiply)
