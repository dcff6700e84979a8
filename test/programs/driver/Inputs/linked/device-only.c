int sevenOnDevice(void) { return 7; }
#pragma omp declare target to(sevenOnDevice) device_type(nohost)
