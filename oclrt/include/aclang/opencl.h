/* The OpenCL objects behind a device, so that a program can call a library on mapped data.
   A device is an OpenMP device number, as `aclang --list-devices` shows them. */
#ifndef ACLANG_OPENCL_H
#define ACLANG_OPENCL_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>

#ifdef __cplusplus
extern "C" {
#endif

/* These stay the runtime's. They are null if there is no such OpenCL device. */
cl_device_id aclang_cl_device(int device);
cl_context aclang_cl_context(int device);

/* The queue is in order, and regions and transfers use it too, so neither side need wait for the
   other. The call waits for OpenACC's asynchronous queues, which are apart from it. */
cl_command_queue aclang_cl_queue(int device);

/* The buffer that holds the device's copy of a host address, and in `offset` how many bytes into it
   that is. Null if the address is not mapped. Release it with clReleaseMemObject before the data is
   unmapped. */
cl_mem aclang_cl_buffer(const void *host, size_t *offset, int device);

/* Whether the host, and so any MPI library, can read and write through a device pointer. */
int aclang_host_reaches_device(int device);

#ifdef __cplusplus
}
#endif

#endif
