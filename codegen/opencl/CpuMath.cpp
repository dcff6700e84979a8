#include "codegen/opencl/CpuMath.h"

#include "ir/Diagnostics.h"

#include <algorithm>
#include <array>

namespace aclang::codegen::opencl {
namespace {

// In the texts, `#` after a name stands for the number of lanes. Adding 0x1.8p52 rounds a double
// to an integer, which is then in its low bits. The polynomials are Taylor series.

constexpr std::string_view exponential = R"(// Of x + tail, for |x| < 700.
OVERLOAD double# aclang__exp_of_sum(double# x, double# tail) {
  double# shifted = x * 0x1.71547652b82fep0 + 0x1.8p52, k = shifted - 0x1.8p52;
  double# high = x - k * 0x1.62e42feep-1, low = tail - k * 0x1.a39ef35793c76p-33;
  double# r = high + low, z = r * r, first = 1 + r;
  double# even = 1. / 2 + z * (1. / 24 + z * (1. / 720 + z * (1. / 40320 + z * (1. / 3628800 +
      z * (1. / 479001600)))));
  double# odd = 1. / 6 + z * (1. / 120 + z * (1. / 5040 + z * (1. / 362880 + z * (1. / 39916800 +
      z * (1. / 6227020800)))));
  double# rest = (1 - first + r) + (high - r + low) * first + z * (even + r * odd);
  return (first + rest) * as_double#((as_ulong#(shifted) + 1023) << 52);
}
)";

constexpr std::string_view logarithm =
    R"(// Returns m between sqrt(1/2) and sqrt(2), where x is m * 2^k.
OVERLOAD double# aclang__mantissa(double# x, double# *k) {
  ulong# biased = (as_ulong#(x) + 0x00095f6200000000) >> 52;
  *k = as_double#(biased + 0x4338000000000000) - (0x1.8p52 + 1023);
  return as_double#(as_ulong#(x) - ((biased - 1023) << 52));
}
// (log((1 + s) / (1 - s)) - 2s - 2s^3 / 3) / s^5, where z is s^2.
OVERLOAD double# aclang__log_series(double# z) {
  double# w = z * z;
  return 2. / 5 + w * (2. / 9 + w * (2. / 13 + w * (2. / 17 + w * (2. / 21 + w * (2. / 25))))) +
      z * (2. / 7 + w * (2. / 11 + w * (2. / 15 + w * (2. / 19 + w * (2. / 23)))));
}
)";

constexpr std::string_view power = R"(OVERLOAD double# aclang__pow(double# x, double# y) {
  // The logarithm is kept as the sum of two doubles, because y magnifies its error.
  double# k, size = fabs(x), m = aclang__mantissa(size, &k), above = m + 1, inverse = 1 / above;
  double# s = (m - 1) * inverse, s_low = (fma(-s, above, m - 1) - s * (m - (above - 1))) * inverse;
  double# z = s * s, z_low = fma(s, s, -z) + 2 * s * s_low;
  double# cube = z * s, cube_low = fma(z, s, -cube) + z_low * s + z * s_low;
  double# term = cube * (2. / 3);
  double# term_low = fma(cube, (double#)(2. / 3), -term) + cube_low * (2. / 3) + cube * (0x1p-53 / 3);
  double# whole = k * 0x1.62e42feep-1, first = whole + 2 * s, second = first + term;
  double# low = (whole - first + 2 * s) + (first - second + term) + 2 * s_low + term_low +
      k * 0x1.a39ef35793c76p-33 + cube * z * aclang__log_series(z);
  double# high = second + low, product = y * high;
  double# tail = fma(y, high, -product) + y * (second - high + low);

  double# shifted = y + 0x1.8p52;
  ulong# sign = as_ulong#(x) & as_ulong#(shifted) << 63;
  if (!EVERY((((size >= DBL_MIN) & (size <= DBL_MAX) & (fabs(product) < 700)) | ((x == 0) & (y > 0))) &
      ((as_long#(x) >= 0) | ((fabs(y) < 0x1p51) & (shifted - 0x1.8p52 == y)))))
    return pow(x, y);
  return as_double#(as_ulong#(x == 0 ? size : aclang__exp_of_sum(product, tail)) | sign);
}
OVERLOAD float# aclang__pow(float# x, float# y) {
  return convert_float#(aclang__pow(convert_double#(x), convert_double#(y)));
}
)";

constexpr std::string_view sine = R"(// Of x + quarters * pi / 2, for |x| < 2^20.
static double aclang__turned_sine(double x, int quarters) {
  double shifted = x * 0x1.45f306dc9c883p-1 + 0x1.8p52, k = 0x1.8p52 - shifted;
  double high = fma(k, 0x1.921fb54442d18p0, x), middle = k * 0x1.1a62633145c07p-54;
  double r = high + middle, taken = r - high, z = r * r;
  double low = (high - (r - taken)) + (middle - taken) + fma(k, 0x1.1a62633145c07p-54, -middle) -
      k * 0x1.f1976b7ed8fbcp-110;
  double odd = 1. / 6 - z * (1. / 120 - z * (1. / 5040 - z * (1. / 362880 - z * (1. / 39916800 -
      z * (1. / 6227020800 - z * (1. / 1307674368000 - z * (1. / 355687428096000)))))));
  double even = 1. / 24 - z * (1. / 720 - z * (1. / 40320 - z * (1. / 3628800 - z * (1. / 479001600 -
      z * (1. / 87178291200 - z * (1. / 20922789888000))))));
  double first = 1 - z / 2;
  ulong turn = as_ulong(shifted) + quarters, wants_cosine = -(turn & 1);
  ulong s = as_ulong(r + (low * first - r * z * odd));
  ulong c = as_ulong(first + (1 - first - z / 2 + (z * z * even - r * low)));
  return as_double(((c & wants_cosine) | (s & ~wants_cosine)) ^ (turn >> 1 << 63));
}
)";

struct Function {
  std::string_view name;
  /// The body for one double. The driver's vector forms of these are fast enough.
  std::string_view body;
};

constexpr std::array unaryFunctions = {
    Function{"exp", "  return fabs(x) < 700 ? aclang__exp_of_sum(x, 0.) : exp(x);\n"},
    Function{"log", R"(  if (!(x >= DBL_MIN && x <= DBL_MAX))
    return log(x);
  double k, f = aclang__mantissa(x, &k) - 1, s = f / (2 + f), z = s * s, square = f * f / 2;
  double rest = s * (square + z * (2. / 3 + z * aclang__log_series(z)));
  return k * 0x1.62e42feep-1 + (f - (square - (rest + k * 0x1.a39ef35793c76p-33)));
)"},
    Function{"sin",
             "  return x == 0 ? x : fabs(x) < 0x1p20 ? aclang__turned_sine(x, 0) : sin(x);\n"},
    Function{"cos", "  return fabs(x) < 0x1p20 ? aclang__turned_sine(x, 1) : cos(x);\n"},
};

std::string replaced(std::string_view text, std::string_view from, std::string_view to) {
  std::string result;
  for (size_t at = text.find(from); at != std::string_view::npos; at = text.find(from)) {
    result += concat(text.substr(0, at), to);
    text.remove_prefix(at + from.size());
  }
  return concat(result, text);
}

bool calls(std::string_view code, std::string_view function) {
  std::string call = concat(function, "(");
  for (size_t at = code.find(call, 1); at != std::string_view::npos; at = code.find(call, at + 1))
    if (std::isalnum(static_cast<unsigned char>(code[at - 1])) == 0 && code[at - 1] != '_')
      return true;
  return false;
}

bool hasVectorsOf(std::string_view code, std::string_view lanes) {
  return std::ranges::any_of(std::array{"float", "double", "vload"}, [&](const char *stem) {
    return code.find(concat(stem, lanes)) != std::string_view::npos;
  });
}

/// The definitions for one number of lanes, which is empty for scalars.
std::string definitions(std::string_view code, std::string_view lanes) {
  bool isScalar = lanes.empty();
  bool hasPower = calls(code, "pow");
  std::string text = concat(hasPower || (isScalar && calls(code, "exp")) ? exponential : "",
                            hasPower || (isScalar && calls(code, "log")) ? logarithm : "",
                            isScalar && (calls(code, "sin") || calls(code, "cos")) ? sine : "",
                            hasPower ? power : "");
  for (const auto &[name, body] : unaryFunctions) {
    if (!calls(code, name))
      continue;
    std::string forward = concat("  return ", name, "(x);\n");
    text += concat("OVERLOAD double# aclang__", name, "(double# x) {\n", isScalar ? body : forward,
                   "}\nOVERLOAD float# aclang__", name, "(float# x) {\n",
                   isScalar ? concat("  return aclang__", name, "((double)x);\n") : forward, "}\n");
  }
  text = replaced(text, "OVERLOAD", "static __attribute__((overloadable))");
  return replaced(replaced(text, "EVERY", isScalar ? "" : "all"), "#", lanes);
}

std::string fasterFunctions(std::string_view code) {
  std::string text = definitions(code, "");
  if (text.empty())
    return text;
  for (std::string_view lanes : {"2", "4", "8", "16"})
    if (hasVectorsOf(code, lanes))
      text += definitions(code, lanes);
  for (std::string_view name : {"exp", "log", "sin", "cos", "pow"})
    if (calls(code, name))
      text += concat("#undef ", name, "\n#define ", name, " aclang__", name, "\n");
  return concat("#if defined(__x86_64__) && defined(__FMA__) && defined(cl_khr_fp64)\n",
                "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", text, "#endif\n\n");
}

/// With AVX-512, PoCL 3.1 gets these wrong on eight doubles, or never returns.
std::string functionsOnFourLanes(std::string_view code) {
  if (!hasVectorsOf(code, "8") && !hasVectorsOf(code, "16"))
    return "";
  std::string text;
  for (std::string_view name : {"pow", "pown", "fmod", "remainder"}) {
    if (!calls(code, name))
      continue;
    std::string own = concat("aclang__narrow_", name);
    for (std::string_view type : {"float", "double"})
      for (std::string_view lanes : {"", "2", "4", "8", "16"}) {
        bool isSplit = type == "double" && (lanes == "8" || lanes == "16");
        text += concat(
            "static __attribute__((overloadable)) ", type, lanes, " ", own, "(", type, lanes,
            " x, ", name == "pown" ? "int" : type, lanes, " y) { return ",
            isSplit ? concat("(double", lanes, ")(", own, "(x.lo, y.lo), ", own, "(x.hi, y.hi))")
                    : concat(name, "(x, y)"),
            "; }\n");
      }
    text += concat("#undef ", name, "\n#define ", name, " ", own, "\n");
  }
  if (text.empty())
    return text;
  return concat("#ifdef cl_khr_fp64\n#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n", text,
                "#endif\n\n");
}

} // namespace

std::string cpuMathFor(std::string_view code) {
  return functionsOnFourLanes(code) + fasterFunctions(code);
}

} // namespace aclang::codegen::opencl
