// The program behind `aclang --prebuild`. Its arguments are the output, and then the programs.

extern "C" void __oclrt_build_binary(int count, const char *const *arguments);

int main(int argc, const char **argv) { __oclrt_build_binary(argc - 1, argv + 1); }
