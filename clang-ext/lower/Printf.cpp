#include "clang-ext/lower/Printf.h"

#include "ir/Build.h"
#include "ir/Loops.h"

#include <limits>
#include <utility>

namespace aclang::frontend {
namespace {

using namespace ir;

bool isAmong(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

/// Each precision that a variable may choose takes a `printf` of its own.
constexpr int64_t highestPrecision = 20;

struct Conversion {
  std::string flags;
  /// Null if absent. A negative width pads on the right, and a negative precision counts as absent.
  Expr width;
  Expr precision;
  std::string length;
  char kind = '\0';

  bool has(char flag) const { return isAmong(flag, flags); }
  bool isFixed() const {
    return (!width || width->is(Op::Int)) && (!precision || precision->is(Op::Int));
  }
  Expr padsRight() const {
    return either(boolean(has('-')), width ? lt(width, int64(0)) : boolean(false));
  }
  Expr columns() const { return width ? maximum(width, unary(Op::Neg, width)) : int64(0); }
  Expr hasPrecision() const { return precision ? le(int64(0), precision) : boolean(false); }
  Expr precisionOr(int64_t otherwise) const {
    return precision ? select(hasPrecision(), precision, int64(otherwise)) : int64(otherwise);
  }
  /// For a fixed one.
  std::string prefix() const {
    return concat("%", flags, width && !isConstant(width, 0) ? concat(width->integer) : "",
                  isConstant(hasPrecision(), 1) ? concat(".", precision->integer) : "");
  }
};

Stmt repeat(const char *text, const Expr &count) {
  return forRange("column", int64(0), count, [&](const Expr &) { return Block{Print{text}}; });
}

class Translator {
public:
  Translator(std::string_view format, const std::vector<PrintArgument> &arguments,
             const Location &location)
      : rest(format), arguments(arguments), location(location) {}

  Block run() {
    for (size_t at = rest.find('%'); at != std::string_view::npos; at = rest.find('%')) {
      print.format += rest.substr(0, at);
      rest.remove_prefix(at);
      spelled = rest.substr(0, rest.find_first_not_of("-+ #0123456789.*hlzjtL", 1) + 1);
      rest.remove_prefix(1);
      add(readConversion());
    }
    print.format += rest;
    flush();
    return std::move(code);
  }

private:
  [[noreturn]] void refuse(const char *why) const {
    throw UserError(location, concat("printf's '", spelled, "' ", why));
  }

  const PrintArgument &nextArgument() {
    if (used == arguments.size())
      refuse("has no argument");
    return arguments[used++];
  }

  std::string take(std::string_view set, size_t most = std::string_view::npos) {
    std::string taken(rest.substr(0, std::min(rest.find_first_not_of(set), most)));
    rest.remove_prefix(taken.size());
    return taken;
  }

  Expr readNumber() {
    if (std::string digits = take("0123456789", 9); !digits.empty())
      return int64(std::stoll(digits));
    if (take("*", 1).empty())
      return nullptr;
    const Expr &given = nextArgument().value;
    if (!given || !given->type.isIntegral())
      refuse("does not match its argument");
    return toInt64(cast(Type::int32(), given));
  }

  Conversion readConversion() {
    Conversion conversion{take("-+ #0"), readNumber()};
    if (conversion.width && conversion.width->is(Op::Int) && conversion.width->integer < 0) {
      conversion.flags += '-';
      conversion.width = conversion.columns();
    }
    if (!take(".", 1).empty()) {
      Expr precision = readNumber();
      conversion.precision = precision ? precision : int64(0);
    }
    conversion.length = take("hlzjt");
    std::string kind = take("%diouxXcfFeEgGaAsp", 1);
    if (kind.empty() || (isAmong(kind[0], "cs") && !conversion.length.empty()))
      refuse("is not supported on a device");
    conversion.kind = kind[0];
    return conversion;
  }

  void add(Conversion conversion) {
    if (conversion.kind == '%')
      return addText("%");
    const auto &[value, text] = nextArgument();
    if (conversion.kind == 's' && text && conversion.isFixed())
      return addLiteral(conversion, *text);
    if (!value || !value->type.isScalar() ||
        value->type.isFloat() != isAmong(conversion.kind, "fFeEgGaA") ||
        (conversion.kind == 's' && !value->type.isPointer()))
      refuse("does not match its argument");
    if (conversion.kind == 's')
      return addString(conversion, cast(Type::pointer(Type::byte()), value));
    if (value->type.isFloat())
      return addReal(conversion, value);
    bool isWide =
        conversion.kind == 'p' || (!conversion.length.empty() && conversion.length[0] != 'h');
    conversion.flags += conversion.kind == 'p' ? "#" : "";
    if (!conversion.isFixed() && conversion.kind == 'c')
      return addPadded(conversion, int64(1), {Print{"%c", {cast(Type::int32(), value)}}});
    if (!conversion.isFixed())
      return addInteger(conversion, value, isWide ? 64 : 32 >> conversion.length.size());
    print.format += concat(conversion.prefix(), isWide ? "l" : conversion.length,
                           conversion.kind == 'p' ? 'x' : conversion.kind);
    print.arguments.push_back(cast(Type::integer(isWide ? 64 : 32, true), value));
  }

  /// OpenCL has no `*`, so this prints the sign, the zeros and the digits one after the other.
  void addInteger(const Conversion &conversion, const Expr &given, unsigned bits) {
    flush();
    char kind = conversion.kind == 'p' ? 'x' : conversion.kind;
    bool isSigned = isAmong(kind, "di");
    Expr whole = let(code, "whole", toInt64(cast(Type::integer(bits, isSigned), given)));
    Expr isNegative = both(boolean(isSigned), lt(whole, int64(0)));
    Expr size = cast(Type::uint64(), whole);
    size = let(code, "size", select(isNegative, sub(number(size->type, 0), size), size));
    Expr isNotZero = cast(Type::boolean(), size);

    int64_t base = isAmong(kind, "xX") ? 16 : 10;
    Expr digits = use(makeVariable("digits", Type::int64()));
    Expr left = use(makeVariable("left", size->type));
    append(code, {Decl{digits->variable, int64(0)}, Decl{left->variable, size},
                  While{cast(Type::boolean(), left),
                        {},
                        {Assign{left, div(left, number(left->type, kind == 'o' ? 8 : base))},
                         Assign{digits, plus(digits, 1)}}}});

    Block field;
    Expr length = digits;
    auto addMark = [&](const Expr &isShown, const std::string &mark) {
      field.emplace_back(If{isShown, {Print{mark}}});
      length = ir::add(length, select(isShown, int64(std::ssize(mark)), int64(0)));
    };
    addMark(isNegative, "-");
    if (isSigned && (conversion.has('+') || conversion.has(' ')))
      addMark(negation(isNegative), conversion.has('+') ? "+" : " ");
    if (base == 16 && conversion.has('#'))
      addMark(isNotZero, concat("0", kind));
    Expr zeros = maximum(sub(conversion.precisionOr(1), digits),
                         int64(kind == 'o' && conversion.has('#') ? 1 : 0));
    if (conversion.has('0'))
      zeros = select(either(conversion.hasPrecision(), conversion.padsRight()), zeros,
                     maximum(zeros, sub(conversion.columns(), length)));
    zeros = let(code, "zeros", zeros);
    append(field, {repeat("0", zeros),
                   If{isNotZero, {Print{concat("%l", isSigned ? 'u' : kind), {size}}}}});
    addPadded(conversion, ir::add(length, zeros), std::move(field));
  }

  void addReal(Conversion conversion, const Expr &value) {
    // Without the "l", PoCL rounds the value to a float.
    auto format = [&] { return concat(conversion.prefix(), "l", conversion.kind); };
    if (conversion.isFixed()) {
      print.format += format();
      return print.arguments.push_back(value);
    }
    if (conversion.width && !conversion.width->is(Op::Int))
      refuse("needs a constant for its width on a device");
    flush();
    Expr chosen = let(code, "precision", maximum(conversion.precision, int64(-1)));
    Expr shown = let(code, "shown", value);
    for (int64_t precision = -1; precision <= highestPrecision; ++precision) {
      conversion.precision = int64(precision);
      code.emplace_back(If{eq(chosen, conversion.precision), {Print{format(), {shown}}}});
    }
    std::string message =
        concat("on a device, printf's '", spelled, "' takes no precision above ", highestPrecision);
    code.emplace_back(If{lt(int64(highestPrecision), chosen), {Stmt(Fail{message}, location)}});
  }

  void addLiteral(const Conversion &conversion, const std::string &text) {
    Expr length = minimum(conversion.precisionOr(std::ssize(text)), int64(std::ssize(text)));
    std::string shown = text.substr(0, length->integer);
    std::string padding(std::max<int64_t>(conversion.columns()->integer - length->integer, 0), ' ');
    addText(conversion.has('-') ? shown + padding : padding + shown);
  }

  void addPadded(const Conversion &conversion, const Expr &length, Block field) {
    flush();
    auto padIf = [&](const Expr &isThisSide) {
      if (conversion.width)
        code.emplace_back(If{isThisSide, {repeat(" ", sub(conversion.columns(), length))}});
    };
    padIf(negation(conversion.padsRight()));
    append(code, std::move(field));
    padIf(conversion.padsRight());
  }

  void addText(std::string_view text) {
    for (char c : text)
      print.format.append(c == '%' ? 2 : 1, c);
  }

  /// OpenCL prints only literals as strings, so any other goes out letter by letter.
  void addString(const Conversion &conversion, const Expr &pointer) {
    flush();
    Expr text = let(code, "text", pointer);
    Expr length = use(makeVariable("length", Type::int64()));
    Expr most = conversion.precisionOr(std::numeric_limits<int64_t>::max());
    code.emplace_back(Decl{length->variable, int64(0)});
    code.emplace_back(While{both(lt(length, most), cast(Type::boolean(), index(text, length))),
                            {},
                            {Assign{length, plus(length, 1)}}});
    Stmt letters = forRange("letter", int64(0), length, [&](const Expr &i) {
      return Block{Print{"%c", {cast(Type::int32(), index(text, i))}}};
    });
    addPadded(conversion, length, {letters});
  }

  void flush() {
    if (!print.format.empty())
      code.emplace_back(std::exchange(print, {}), location);
  }

  std::string_view rest;
  const std::vector<PrintArgument> &arguments;
  const Location &location;
  /// The current conversion, for messages.
  std::string_view spelled;
  size_t used = 0;
  Print print;
  Block code;
};

} // namespace

Block lowerPrintf(std::string_view format, const std::vector<PrintArgument> &arguments,
                  const Location &location) {
  return Translator(format, arguments, location).run();
}

} // namespace aclang::frontend
