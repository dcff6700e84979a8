#include "codegen/opencl/Helpers.h"

#include "codegen/opencl/CpuMath.h"
#include "ir/Diagnostics.h"

#include <array>
#include <map>

namespace aclang::codegen::opencl {
namespace {

/// A half-precision number travels as its 16 bits, because few devices can compute with `half`.
const std::map<std::string, std::string_view> &helpers() {
  static const std::map<std::string, std::string_view> definitions = {
      {"half_to_float", R"(float aclang__half_to_float(ushort bits) {
  uint size = bits & 0x7fffU;
  uint wide = size < 0x400U ? as_uint(size * 0x1p-24f)
                            : (size << 13) + (size < 0x7c00U ? 0x38000000U : 0x70000000U);
  return as_float(wide | (bits & 0x8000U) << 16);
}

)"},
      {"float_to_half", R"(ushort aclang__float_to_half(float x) {
  uint size = as_uint(fabs(x));
  uint bits = isnan(x)               ? 0x7e00U
              : fabs(x) >= 65520.0f  ? 0x7c00U
              : fabs(x) < 0x1p-14f   ? (uint)rint(fabs(x) * 0x1p24f)
                                     : (size - 0x38000000U + 0xfffU + (size >> 13 & 1)) >> 13;
  return bits | (as_uint(x) >> 16 & 0x8000U);
}

)"},
      {"double_to_half", R"(ushort aclang__double_to_half(double x) {
  ulong size = as_ulong(fabs(x));
  ulong bits = isnan(x)              ? 0x7e00UL
               : fabs(x) >= 65520.0  ? 0x7c00UL
               : fabs(x) < 0x1p-14   ? (ulong)rint(fabs(x) * 0x1p24)
                                     : (size - (1008UL << 52) + (1UL << 41) - 1 + (size >> 42 & 1)) >> 42;
  return bits | (as_ulong(x) >> 48 & 0x8000UL);
}

)"},
  };
  return definitions;
}

constexpr std::array<std::pair<std::string_view, std::string_view>, 6> macros = {{
    {"ACLANG_END_OF_ROUND", R"text(#if defined(POCL_DEVICE_ADDRESS_BITS) || defined(ACLANG_FOR_SPIR)
#define ACLANG_END_OF_ROUND barrier(CLK_GLOBAL_MEM_FENCE);
#else
#define ACLANG_END_OF_ROUND
#endif

)text"},
    {"ACLANG_PREFETCH",
     R"text(// PoCL's own function does nothing, and SPIR's cannot be linked there.
#if defined(POCL_DEVICE_ADDRESS_BITS)
#define ACLANG_PREFETCH(address) __builtin_prefetch((const void *)(ulong)(address))
#elif defined(ACLANG_FOR_SPIR)
#define ACLANG_PREFETCH(address)
#else
#define ACLANG_PREFETCH(address) prefetch((const global uchar *)(address), 64)
#endif

)text"},
    {"ACLANG_REMAINDER",
     R"text(// Marks the loop over what whole vectors leave. Optimising it would only slow the build.
#ifdef POCL_DEVICE_ADDRESS_BITS
#define ACLANG_REMAINDER _Pragma("clang loop unroll(disable) vectorize(disable)")
#else
#define ACLANG_REMAINDER
#endif

)text"},
    {"ACLANG_LANE",
     R"text(// Reads one lane of a strided vector. With AVX-512, a driver would use a slower gather.
#ifdef __AVX512F__
#define ACLANG_LANE(type, place) (*(volatile global type *)&(place))
#else
#define ACLANG_LANE(type, place) (place)
#endif

)text"},
    {"ACLANG_WIDE",
     R"text(// Without it, PoCL splits each vector of 512 bits in two, and runs out of registers.
#if defined(POCL_DEVICE_ADDRESS_BITS) && defined(__AVX512F__)
#define ACLANG_WIDE __attribute__((min_vector_width(512)))
#else
#define ACLANG_WIDE
#endif

)text"},
    {"ACLANG_PEEK",
     R"text(// Reads a word atomically, which on a CPU an ordinary load does much faster.
#if defined(__x86_64__) || defined(__aarch64__)
#define ACLANG_PEEK(add, pointer, type) (*(pointer))
#else
#define ACLANG_PEEK(add, pointer, type) add(pointer, (type)0)
#endif

)text"},
}};

/// PoCL builds each vector from single loads, and then shares the elements of those that overlap,
/// which cuts a stencil's vectors into pieces. `_cl_` starts its own names for the functions.
std::string wholeVectorAccesses(std::string_view code) {
  std::string text;
  for (int lanes : {2, 4, 8, 16}) {
    if (std::string name = concat("vload", lanes); code.find(name) != std::string_view::npos)
      text += concat("#define _cl_", name, "(zero, from) ({ __typeof__(_cl_", name,
                     "(0, from)) aclang_in; \\\n  __builtin_memcpy(&aclang_in, from, sizeof "
                     "aclang_in); aclang_in; })\n");
    if (std::string name = concat("vstore", lanes); code.find(name) != std::string_view::npos)
      text += concat("#define _cl_", name, "(value, zero, to) ({ __typeof__(vload", lanes,
                     "(0, to)) aclang_out = value; \\\n  __builtin_memcpy(to, &aclang_out, sizeof "
                     "aclang_out); })\n");
  }
  if (text.empty())
    return text;
  return concat("#if defined(POCL_DEVICE_ADDRESS_BITS) && (defined(__x86_64__) || "
                "defined(__aarch64__))\n",
                text, "#endif\n\n");
}

} // namespace

std::string spellingOfMath(const std::string &name) {
  return helpers().contains(name) ? "aclang__" + name : name;
}

std::string helperFunctionsFor(std::string_view code, std::string_view scope) {
  std::string text;
  for (const auto &[name, definition] : helpers())
    if (code.find(spellingOfMath(name) + "(") != std::string_view::npos)
      text += concat(scope, definition);
  return text;
}

std::string helpersFor(std::string_view code) {
  std::string text =
      cpuMathFor(code) + wholeVectorAccesses(code) + helperFunctionsFor(code, "static ");
  for (const auto &[name, definition] : macros)
    if (code.find(name) != std::string_view::npos)
      text += definition;
  return text;
}

} // namespace aclang::codegen::opencl
