// The program that builds kernels in the background. See Prebuild.h.

extern "C" void __oclrt_prebuild();

int main() { __oclrt_prebuild(); }
