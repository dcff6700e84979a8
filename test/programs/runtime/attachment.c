// RUN: %aclang %offload --offload-arch=cpu --kernel-formats=source %s -o %t && %on-device %t
// Pointers that are attached and detached, device addresses, and `declare target link`.
#include "check.h"
#include <omp.h>

struct Holder { int *data; int seen; };
int linked[8];
#pragma omp declare target link(linked)

static int peek(struct Holder *h) {
  int seen;
#pragma omp target map(from : seen)
  seen = h->data ? h->data[1] : -1;
  return seen;
}

#pragma omp declare target
int table[4] = {1, 2, 3, 4}, *cursor = table + 2;
static void bump(int i) { linked[i] += *cursor - 2; }
#pragma omp end declare target

int main(void) {
  int device = omp_get_default_device();
  int first[2] = {1, 2}, second[2] = {3, 4};
  struct Holder h = {first, 0};
#pragma omp target enter data map(to : h)
#pragma omp target enter data map(to : h.data[0:2])
  first[1] = 20;
#pragma omp target update to(h)
#pragma omp target update from(h)
  EXPECT(peek(&h) == 2 && h.data == first);
#pragma omp target exit data map(release : h.data[0:2])
  EXPECT(omp_target_is_present(&h, device) && !omp_target_is_present(first, device));

  // Once its target has gone, a pointer can be attached to data that is already there.
#pragma omp target enter data map(to : second)
  h.data = second;
  second[1] = 40;
#pragma omp target data map(to : h.data[0:2])
  EXPECT(peek(&h) == 4);
#pragma omp target exit data map(release : second)
  h.data = NULL;
#pragma omp target update to(h)
  EXPECT(peek(&h) == -1);

  // A member that holds a device pointer.
  h.data = omp_target_alloc(sizeof second, device);
  EXPECT(omp_target_memcpy(h.data, second, sizeof second, 0, 0, device, omp_get_initial_device()) == 0);
#pragma omp target update to(h.data)
  EXPECT(peek(&h) == 40);
  omp_target_free(h.data, device);
#pragma omp target exit data map(delete : h)

  int values[6] = {0}, scalar = 5, *pointer = values;
#pragma omp target data map(values[2:4], scalar)
  {
#pragma omp target data use_device_addr(values[2:4], scalar)
#pragma omp target has_device_addr(values[2:4], scalar)
    values[3] = scalar++;
#pragma omp target data use_device_ptr(pointer)
    {
      EXPECT(pointer + 2 == omp_get_mapped_ptr(&values[2], device));
#pragma omp target is_device_ptr(pointer)
      pointer[4] = pointer[3] + 1;
    }
    EXPECT(values[3] == 0 && scalar == 5);
  }
  EXPECT(values[3] == 5 && values[4] == 6 && scalar == 6);

  // Asking for an address holds no count, and so gives none back.
#pragma omp target data use_device_ptr(pointer)
  {
#pragma omp target enter data map(to : values)
  }
  EXPECT(omp_target_is_present(values, device));
#pragma omp target defaultmap(present : aggregate) defaultmap(tofrom : scalar)
  scalar = values[4] * 2;
  EXPECT(scalar == 12);

  EXPECT(!omp_target_is_present(linked, device));
  linked[5] = 7;
  table[2] = 30;
#pragma omp target map(linked)
  bump(5);
#pragma omp target map(linked[4:2])
  bump(5);
  EXPECT(linked[5] == 9 && !omp_target_is_present(&linked[5], device));
}
