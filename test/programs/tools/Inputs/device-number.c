#include <openacc.h>
#include <stdio.h>

int main(void) { printf("%d\n", acc_get_device_num(acc_device_default)); }
