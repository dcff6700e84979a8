// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload -tile-size=5,11,7 %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -tile-size=1 %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=tile -tile-size=16 %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// Tiles of the sizes that -tile-size gives, with extents on either side of their edges.
#include "Inputs/three-nests.h"

SIZES({0, 0, 0}, {1, 1, 1}, {4, 10, 6}, {5, 11, 7}, {6, 12, 8}, {7, 13, 6}, {8, 14, 7}, {9, 23, 13},
      {10, 22, 15}, {11, 21, 14}, {15, 17, 16}, {16, 15, 17}, {17, 16, 15}, {18, 19, 33},
      {70, 45, 3});
