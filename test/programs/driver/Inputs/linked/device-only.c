int six = 6;
static int zero;
#pragma omp declare target to(six, zero) device_type(nohost)

int sevenOnDevice(void) { return six + zero + 1; }
#pragma omp declare target to(sevenOnDevice) device_type(nohost)
