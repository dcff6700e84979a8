// What any program pays for opening the device and running a kernel.
int main(void) {
  int status = 1;
#pragma omp target map(from : status)
  status = 0;
  return status;
}
