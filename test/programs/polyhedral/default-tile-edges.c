// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload %s %t.o -o %t
// RUN: env ACLANG_VECTOR_BYTES=32 %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s -DBYTES=32 < %t.log
// RUN: env ACLANG_VECTOR_BYTES=64 %on-device --tuned %t 2> %t.log
// RUN: FileCheck %s -DBYTES=64 < %t.log
// CHECK: launch product_line{{[0-9]+}}_contraction_v[[BYTES]]
// CHECK: launch stencil_line{{[0-9]+}}_tiled_v[[BYTES]]
// CHECK: launch columnSums_line{{[0-9]+}}_tiled_v[[BYTES]]
// Extents on either side of the chosen sizes: register blocks of 6 x 8 and 8 x 24, blocks of 256
// along the sum, tiles of 400, and rows of 2048 and 4096.
#include "Inputs/three-nests.h"

SIZES({0, 0, 0}, {0, 9, 9}, {9, 0, 9}, {9, 9, 0}, {1, 1, 1}, {5, 7, 3}, {6, 8, 3}, {7, 9, 3},
      {7, 23, 3}, {8, 24, 3}, {9, 25, 3}, {11, 15, 255}, {12, 16, 256}, {13, 17, 257},
      {15, 47, 511}, {16, 48, 512}, {17, 49, 513}, {399, 401, 2}, {400, 400, 2}, {401, 399, 2},
      {801, 3, 2}, {3, 801, 2}, {13, 400, 256}, {3, 2047, 2}, {3, 2048, 2}, {3, 2049, 2},
      {3, 4095, 2}, {3, 4096, 2}, {3, 4097, 2});
