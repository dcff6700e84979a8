#include "clang-ext/lower/Library.h"

#include "ir/Build.h"
#include "ir/Loops.h"

#include <map>

namespace aclang::frontend {
using namespace ir;

namespace {

using Lowering = std::function<Expr(const LibraryCall &, Block &)>;
using Table = std::map<std::string, Lowering, std::less<>>;

Expr applied(const std::string &function, const Expr &x) { return math(function, x->type, {x}); }
Expr test(const std::string &function, const Expr &x) {
  return cast(Type::boolean(), math(function, Type::int32(), {x}));
}

Lowering direct(const std::string &function) {
  return [function](const LibraryCall &call, Block &) {
    return math(function, call.resultType, call.arguments);
  };
}

/// A function of its arguments alone, each of which may be used more than once.
template <class Body> Lowering pure(const Body &body) {
  return [body](const LibraryCall &call, Block &) {
    return cast(call.resultType, body(call.arguments));
  };
}

using Arguments = const std::vector<Expr> &;

void addMath(Table &table) {
  auto add = [&](const std::string &name, const Lowering &lowering) {
    table[name] = table[name + "f"] = lowering;
  };
  for (const char *name :
       {"acos",  "acosh",    "asin",  "asinh", "atan",   "atan2",     "atanh",     "cbrt",
        "ceil",  "copysign", "cos",   "cosh",  "erf",    "erfc",      "exp",       "exp2",
        "exp10", "expm1",    "fabs",  "fdim",  "floor",  "fma",       "fmax",      "fmin",
        "fmod",  "hypot",    "ilogb", "ldexp", "lgamma", "log",       "log10",     "log1p",
        "log2",  "logb",     "pow",   "rint",  "round",  "nextafter", "remainder", "sin",
        "sinh",  "sqrt",     "tan",   "tanh",  "tgamma", "trunc"})
    add(name, direct(name));
  add("nearbyint", direct("rint"));
  add("scalbn", direct("ldexp"));
  add("scalbln", pure([](Arguments in) {
        constexpr int64_t beyondAnyExponent = 1 << 20;
        Expr power = minimum(maximum(in[1], int64(-beyondAnyExponent)), int64(beyondAnyExponent));
        return math("ldexp", in[0]->type, {in[0], cast(Type::int32(), power)});
      }));
  for (const std::string rounding : {"round", "rint"})
    for (const char *width : {"l", "ll"})
      add(width + rounding, pure([rounding](Arguments in) { return applied(rounding, in[0]); }));

  add("sincos", [](const LibraryCall &call, Block &code) {
    Expr x = let(code, "angle", call.arguments[0]);
    append(code, {Assign{deref(call.arguments[1]), applied("sin", x)},
                  Assign{deref(call.arguments[2]), applied("cos", x)}});
    return nullptr;
  });
  add("modf", [](const LibraryCall &call, Block &code) {
    Expr x = let(code, "whole", call.arguments[0]);
    code.emplace_back(Assign{deref(call.arguments[1]), applied("trunc", x)});
    return math("copysign", x->type,
                {select(test("isinf", x), number(x->type, 0), sub(x, applied("trunc", x))), x});
  });
  add("remquo", [](const LibraryCall &call, Block &code) {
    Expr x = let(code, "dividend", call.arguments[0]);
    Expr y = let(code, "divisor", call.arguments[1]);
    // C asks only for the sign and the low three bits of the quotient.
    Expr size = applied("fabs", y);
    Expr low = let(code, "low",
                   math("fmod", x->type, {applied("fabs", x), mul(size, number(x->type, 8))}));
    Expr whole = sub(low, math("remainder", x->type, {low, size}));
    Expr bits =
        rem(cast(Type::int32(), applied("rint", div(whole, size))), number(Type::int32(), 8));
    Expr isNegative = ne(test("signbit", x), test("signbit", y));
    code.emplace_back(
        Assign{deref(call.arguments[2]), select(isNegative, unary(Op::Neg, bits), bits)});
    return math("remainder", x->type, {x, y});
  });
  add("frexp", [](const LibraryCall &call, Block &code) {
    Expr x = let(code, "scaled", call.arguments[0]);
    Expr isOrdinary = both(test("isfinite", x), ne(x, number(x->type, 0)));
    Expr power = let(
        code, "exponent",
        select(isOrdinary, plus(math("ilogb", Type::int32(), {x}), 1), number(Type::int32(), 0)));
    code.emplace_back(Assign{deref(call.arguments[1]), power});
    return math("ldexp", x->type, {x, unary(Op::Neg, power)});
  });

  for (const std::string name : {"isnan", "isinf", "isfinite", "isnormal", "signbit"})
    add(name, pure([name](Arguments in) { return test(name, in[0]); }));
  table["isinf_sign"] = pure([](Arguments in) {
    return select(test("isinf", in[0]), select(test("signbit", in[0]), int64(-1), int64(1)),
                  int64(0));
  });
  table["fpclassify"] = pure([](Arguments in) {
    const Expr &x = in[5];
    Expr tiny = select(eq(x, number(x->type, 0)), in[4], in[3]);
    return select(test("isnan", x), in[0],
                  select(test("isinf", x), in[1], select(test("isnormal", x), in[2], tiny)));
  });
  table["isless"] = pure([](Arguments in) { return lt(in[0], in[1]); });
  table["islessequal"] = pure([](Arguments in) { return le(in[0], in[1]); });
  table["isgreater"] = pure([](Arguments in) { return lt(in[1], in[0]); });
  table["isgreaterequal"] = pure([](Arguments in) { return le(in[1], in[0]); });
  table["islessgreater"] =
      pure([](Arguments in) { return either(lt(in[0], in[1]), lt(in[1], in[0])); });
  table["isunordered"] =
      pure([](Arguments in) { return either(test("isnan", in[0]), test("isnan", in[1])); });
}

void addIntegers(Table &table) {
  for (const char *name : {"abs", "labs", "llabs"})
    table[name] = pure([](Arguments in) { return maximum(in[0], unary(Op::Neg, in[0])); });
  for (const std::string width : {"", "l", "ll"}) {
    table["popcount" + width] = pure([](Arguments in) { return applied("popcount", in[0]); });
    table["clz" + width] = pure([](Arguments in) { return applied("clz", in[0]); });
    table["ctz" + width] = pure([](Arguments in) {
      return applied("popcount", binary(Op::BitAnd, unary(Op::BitNot, in[0]), plus(in[0], -1)));
    });
  }
  for (const char *hint : {"expect", "expect_with_probability", "assume_aligned"})
    table[hint] = pure([](Arguments in) { return in[0]; });
  for (const char *hint : {"prefetch", "assume", "unreachable"})
    table[hint] = [](const LibraryCall &, Block &) { return nullptr; };
}

void addMemory(Table &table) {
  auto fill = [](bool copies) {
    return [copies](const LibraryCall &call, Block &code) {
      Type bytes = Type::pointer(Type::byte());
      Expr to = let(code, "to", cast(bytes, call.arguments[0]));
      Expr from = let(code, "from", cast(copies ? bytes : Type::byte(), call.arguments[1]));
      Expr size = let(code, "size", toInt64(call.arguments[2]));
      code.push_back(forRange("byte", int64(0), size, [&](const Expr &i) {
        return Block{Assign{index(to, i), copies ? index(from, i) : from}};
      }));
      return cast(call.resultType, to);
    };
  };
  table["memcpy"] = fill(true);
  table["memset"] = fill(false);
}

void addOpenMP(Table &table) {
  for (auto [name, op] : {std::pair{"omp_get_team_num", Op::TeamNumber},
                          {"omp_get_num_teams", Op::TeamCount},
                          {"omp_get_thread_num", Op::ThreadNumber},
                          {"omp_get_num_threads", Op::ThreadCount},
                          {"omp_get_thread_limit", Op::ThreadLimit},
                          {"omp_get_device_num", Op::DeviceNumber},
                          {"omp_get_num_devices", Op::DeviceCount},
                          {"omp_get_initial_device", Op::DeviceCount}})
    table[name] = pure([op](Arguments) { return query(op); });
  table["omp_is_initial_device"] = pure([](Arguments) { return boolean(false); });
}

const Table &functions() {
  static const Table table = [] {
    Table all;
    addMath(all);
    addIntegers(all);
    addMemory(all);
    addOpenMP(all);
    return all;
  }();
  return table;
}

std::string escapePercents(std::string_view text) {
  std::string escaped;
  for (char c : text)
    escaped.append(c == '%' ? 2 : 1, c);
  return escaped;
}

} // namespace

bool isLibraryFunction(std::string_view name) { return functions().contains(name); }

Expr lowerLibraryFunction(const LibraryCall &call, Block &code) {
  return functions().at(call.name)(call, code);
}

Print lowerPrintf(std::string_view format, const std::vector<PrintArgument> &arguments,
                  const Location &location) {
  Print print;
  auto argument = arguments.begin();
  for (size_t at = format.find('%'); at != std::string_view::npos; at = format.find('%')) {
    size_t size = format.find_first_not_of("-+ #0123456789.", at + 1);
    size_t letter = format.find_first_not_of("hlzjt", size);
    char kind = letter < format.size() ? format[letter] : '\0';
    std::string_view whole = format.substr(at, letter - at + 1);
    auto refuse = [&](const char *why) {
      return UserError(location, concat("printf's '", whole, "' ", why));
    };
    print.format += format.substr(0, at);
    if (kind == '%') {
      print.format += "%%";
    } else if (std::string_view("diouxXcfFeEgGaAsp").find(kind) == std::string_view::npos) {
      throw refuse("is not supported on a device");
    } else if (argument == arguments.end()) {
      throw refuse("has no argument");
    } else if (const auto &[value, text] = *argument++; kind == 's') {
      if (!text || whole != "%s")
        throw refuse("is supported on a device only as a plain %s with a string literal");
      print.format += escapePercents(*text);
    } else if (!value || value->type.isFloat() !=
                             (std::string_view("fFeEgGaA").find(kind) != std::string_view::npos)) {
      throw refuse("does not match its argument");
    } else {
      std::string_view length = format.substr(size, letter - size);
      bool isWide =
          !value->type.isFloat() && (kind == 'p' || (!length.empty() && length.front() != 'h'));
      print.format += concat(format.substr(at, size - at), kind == 'p' ? "#" : "",
                             isWide ? "l" : length.substr(0, length.find_first_not_of('h')),
                             kind == 'p' ? 'x' : kind);
      print.arguments.push_back(
          value->type.isFloat() ? value : cast(Type::integer(isWide ? 64 : 32, true), value));
    }
    format.remove_prefix(letter + 1);
  }
  print.format += format;
  return print;
}

} // namespace aclang::frontend
