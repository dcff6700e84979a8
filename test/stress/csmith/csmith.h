/* Stands in for Csmith's own header, and makes the whole of its program device code. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#ifdef _OPENMP
#pragma omp begin declare target
#endif

#include <limits.h>
#define FUNC_NAME(name) (safe_##name)
#define STATIC static
#define LOG_INDEX
#define LOG_EXEC
#define UNDEFINED(value) (value)
#define NO_LONGLONG_FLOAT
#include <float.h>
#include <math.h>
#include <safe_math.h>

static uint64_t checksum;
#define transparent_crc(value, name, flag)                                                         \
  (checksum = checksum * 1099511628211u + (uint64_t)(value))
#define crc32_gentab()
#define platform_main_begin()
#define platform_main_end(value, flag)
#define printf(...) 0
#define main program
