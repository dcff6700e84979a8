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
  add("powi", direct("pown"));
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
  // The forms that end in "g" take any width, and may name their result for zero.
  auto counting = [](const auto &count) {
    return pure([count](Arguments in) {
      Expr found = cast(Type::int32(), count(in[0]));
      return in.size() == 1 ? found : select(cast(Type::boolean(), in[0]), found, in[1]);
    });
  };
  for (const std::string width : {"", "s", "l", "ll", "g"}) {
    table["popcount" + width] = counting([](const Expr &x) { return applied("popcount", x); });
    table["clz" + width] = counting([](const Expr &x) { return applied("clz", x); });
    table["ctz" + width] = counting([](const Expr &x) {
      return applied("popcount", binary(Op::BitAnd, unary(Op::BitNot, x), plus(x, -1)));
    });
  }
  for (const std::string bits : {"8", "16", "32", "64"}) {
    table["rotateleft" + bits] = direct("rotate");
    table["rotateright" + bits] = pure([](Arguments in) {
      return math("rotate", in[0]->type, {in[0], sub(number(in[1]->type, 0), in[1])});
    });
  }
  for (const char *hint : {"expect", "expect_with_probability", "assume_aligned"})
    table[hint] = pure([](Arguments in) { return in[0]; });
  for (const char *hint : {"prefetch", "unreachable"})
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
  table["memcpy"] = table["__memcpy_chk"] = fill(true);
  table["memset"] = table["__memset_chk"] = fill(false);
}

void addOpenMP(Table &table) {
  for (auto [name, op] : {std::pair{"omp_get_team_num", Op::TeamNumber},
                          {"omp_get_num_teams", Op::TeamCount},
                          {"omp_get_thread_num", Op::ThreadNumber},
                          {"omp_get_num_threads", Op::ThreadCount},
                          {"omp_get_thread_limit", Op::ThreadLimit},
                          {"omp_get_max_threads", Op::MaxThreads},
                          {"omp_get_level", Op::NestingLevel},
                          {"omp_get_num_procs", Op::ComputeUnits},
                          {"omp_get_default_device", Op::DeviceNumber},
                          {"omp_get_device_num", Op::DeviceNumber},
                          {"omp_get_num_devices", Op::DeviceCount},
                          {"omp_get_initial_device", Op::DeviceCount}})
    table[name] = pure([op](Arguments) { return query(op); });
  for (auto [name, answer] : {std::pair{"omp_is_initial_device", 0},
                              {"omp_get_dynamic", 0},
                              {"omp_get_nested", 0},
                              {"omp_get_cancellation", 0},
                              {"omp_get_max_active_levels", 1},
                              {"omp_get_supported_active_levels", 1},
                              {"omp_get_max_task_priority", 0},
                              {"omp_get_max_teams", 0},
                              {"omp_get_teams_thread_limit", 0},
                              {"omp_get_proc_bind", 0},
                              {"omp_get_num_places", 0},
                              {"omp_get_place_num_procs", 0},
                              {"omp_get_partition_num_places", 0},
                              {"omp_get_place_num", -1}})
    table[name] = pure([answer](Arguments) { return int64(answer); });
  // `acc_device_not_host` and `acc_device_opencl`.
  table["acc_on_device"] = pure([](Arguments in) {
    return either(eq(toInt64(in[0]), int64(3)), eq(toInt64(in[0]), int64(4)));
  });
  table["omp_in_parallel"] = table["omp_get_active_level"] =
      pure([](Arguments) { return lt(int64(1), query(Op::OuterThreadCount)); });
  auto byLevel = [](Op outermost, int64_t other) {
    return pure([=](Arguments in) {
      Expr level = toInt64(in[0]);
      Expr exists = both(le(int64(0), level), le(level, query(Op::NestingLevel)));
      return select(exists, select(eq(level, int64(1)), query(outermost), int64(other)), int64(-1));
    });
  };
  table["omp_get_team_size"] = byLevel(Op::OuterThreadCount, 1);
  table["omp_get_ancestor_thread_num"] = byLevel(Op::OuterThreadNumber, 0);
  table["omp_set_num_threads"] = [](const LibraryCall &call, Block &code) {
    code.emplace_back(Configure{toInt64(call.arguments[0])});
    return nullptr;
  };
  table["omp_get_schedule"] = [](const LibraryCall &call, Block &code) {
    constexpr int64_t automatic = 4;
    Expr kind = deref(call.arguments[0]);
    Expr chunk = deref(call.arguments[1]);
    append(code,
           {Assign{kind, number(kind->type, automatic)}, Assign{chunk, number(chunk->type, 0)}});
    return nullptr;
  };
  // More levels than the one that there is mean that one.
  table["omp_set_max_active_levels"] = [](const LibraryCall &call, Block &code) {
    if (Expr isNone = eq(toInt64(call.arguments[0]), int64(0)); !isConstant(isNone, 0))
      code.emplace_back(If{isNone,
                           {Fail{"'omp_set_max_active_levels(0)' is not supported on a "
                                 "device; use 'omp_set_num_threads(1)'"}}});
    return nullptr;
  };
  // OpenMP says that these have no effect where the feature is absent.
  for (const char *name : {"omp_set_dynamic", "omp_set_nested", "omp_get_place_proc_ids",
                           "omp_get_partition_place_nums"})
    table[name] = [](const LibraryCall &, Block &) { return nullptr; };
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

} // namespace

bool isLibraryFunction(std::string_view name) { return functions().contains(name); }

Expr lowerLibraryFunction(const LibraryCall &call, Block &code) {
  return functions().at(call.name)(call, code);
}

} // namespace aclang::frontend
