// RUN: %aclangxx -O2 %auto %s -o %t && %own-memory %on-device %t buffers
// RUN: %own-memory ACLANG_LOG=verbose %on-device %t 2>&1 | FileCheck %s
// RUN: %aclangxx -O0 %auto %s -o %t && %own-memory %on-device %t buffers
// Opening and closing a file leaves data on the device. A stream over an array sees its values.
// CHECK-NOT: all data returns
#include "check.h"

#include <fstream>

constexpr int size = 1000;

struct Memory : std::streambuf {
  Memory(char *in, char *out) {
    setg(in, in, in + size);
    setp(out, out + size);
  }
};

__attribute__((noinline)) static void increment(char *text) {
#pragma omp parallel for
  for (int i = 0; i < size; i++)
    text[i]++;
}

int main(int count, char **arguments) {
  static char in[size];
  static char out[size];
  if (count == 1) {
    increment(in);
    EXPECT(std::ifstream(arguments[0]).is_open());
    increment(in);
    EXPECT(in[0] == 2);
    return 0;
  }
  Memory memory(in, out);
  std::iostream stream(&memory);
  increment(in);
  increment(out);
  stream.write("a", 1);
  increment(out);
  EXPECT(out[0] == 'b' && out[1] == 2);
  EXPECT(stream.get() == 1);
}
