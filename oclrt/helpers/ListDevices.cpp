// The program behind `aclang --list-devices`.

extern "C" void __oclrt_list_devices();

int main() { __oclrt_list_devices(); }
