// RUN: %aclang -O1 -c %s -o %t.o
// RUN: %aclang -O2 %offload -fopt-poly=none %s %t.o -o %t
// RUN: %on-device --general %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=tile %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=stripmine %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=vectorize %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// RUN: %aclang -O2 %offload -fopt-poly=all %s %t.o -o %t
// RUN: %on-device --tuned %t 2> %t.log
// Every level gives the sequential result, on either side of each vector length.
#include "Inputs/three-nests.h"

SIZES({0, 0, 0}, {0, 3, 3}, {3, 0, 3}, {3, 3, 0}, {1, 1, 1}, {3, 3, 3}, {4, 4, 4}, {5, 5, 5},
      {3, 6, 2}, {7, 7, 7}, {8, 8, 8}, {9, 9, 9}, {15, 15, 15}, {16, 16, 16}, {17, 17, 17},
      {63, 63, 5}, {64, 64, 5}, {65, 65, 5}, {3, 2047, 3}, {3, 4097, 3});
