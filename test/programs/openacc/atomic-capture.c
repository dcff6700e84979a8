// RUN: %aclang -O2 %openacc -Werror %s -o %t
// RUN: %on-device %t
// Every form of capture with every operator, against the same statements on the host.
#include "check.h"

#define CAPTURE(...) _Pragma("acc atomic capture") __VA_ARGS__ k++;
#define FORMS(op)                                                                                  \
  CAPTURE(v[k] = x[k] op## = y[k];)                                                                \
  CAPTURE(v[k] = x[k] = x[k] op y[k];)                                                             \
  CAPTURE(v[k] = x[k] = y[k] op x[k];)                                                             \
  CAPTURE({ v[k] = x[k]; x[k] op## = y[k]; })                                                      \
  CAPTURE({ x[k] op## = y[k]; v[k] = x[k]; })                                                      \
  CAPTURE({ x[k] op## = v[k]; v[k] = x[k]; })                                                      \
  CAPTURE({ v[k] = x[k]; x[k] = y[k] op x[k]; })                                                   \
  CAPTURE({ x[k] = x[k] op y[k]; v[k] = x[k]; })
#define ALL_FORMS                                                                                  \
  FORMS(+) FORMS(-) FORMS(*) FORMS(/) FORMS(&) FORMS(|) FORMS(^) FORMS(<<) FORMS(>>)               \
  CAPTURE({ v[k] = x[k]; x[k] = y[k]; })                                                           \
  CAPTURE({ v[k] = x[k]; x[k]++; })                                                                \
  CAPTURE({ --x[k]; v[k] = x[k]; })

enum { n = 75 };
struct State {
  int x[n], y[n], v[n];
};

static void apply(int *x, const int *y, int *v, int onDevice) {
#pragma acc serial if (onDevice) copy(x[0:n], v[0:n]) copyin(y[0:n])
  {
    int k = 0;
    ALL_FORMS
  }
}

int main(void) {
  struct State host;
  for (int i = 0; i < n; i++)
    host.x[i] = 13, host.y[i] = 6, host.v[i] = 3;
  struct State device = host;
  apply(host.x, host.y, host.v, 0);
  apply(device.x, device.y, device.v, 1);
  EXPECT(host.x[0] == 19 && host.v[3] == 13 && host.v[n - 1] == 12);
  for (int i = 0; i < n; i++)
    EXPECT(device.x[i] == host.x[i] && device.v[i] == host.v[i]);
}
