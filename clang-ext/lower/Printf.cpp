#include "clang-ext/lower/Printf.h"

#include "ir/Build.h"
#include "ir/Loops.h"

#include <limits>
#include <utility>

namespace aclang::frontend {
namespace {

using namespace ir;

bool isAmong(char c, std::string_view set) { return set.find(c) != std::string_view::npos; }

struct Conversion {
  std::string flags;
  std::optional<int64_t> width;
  std::optional<int64_t> precision;
  std::string length;
  char kind = '\0';

  bool padsRight() const { return isAmong('-', flags); }
  std::string prefix() const {
    return concat("%", flags, width ? concat(*width) : "",
                  precision ? concat(".", *precision) : "");
  }
};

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

  std::optional<int64_t> readNumber() {
    if (std::string digits = take("0123456789", 9); !digits.empty())
      return std::stoll(digits);
    if (take("*", 1).empty())
      return std::nullopt;
    std::optional<int64_t> given = constantOf(nextArgument().value);
    if (!given)
      refuse("needs a constant for its '*' on a device");
    return given;
  }

  Conversion readConversion() {
    Conversion conversion{take("-+ #0"), readNumber()};
    if (conversion.width && *conversion.width < 0) {
      conversion.flags += '-';
      conversion.width = -*conversion.width;
    }
    if (!take(".", 1).empty())
      if (int64_t precision = readNumber().value_or(0); precision >= 0)
        conversion.precision = precision;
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
    if (conversion.kind == 's' && text) {
      std::string shown = text->substr(0, conversion.precision.value_or(text->size()));
      std::string padding(std::max<int64_t>(conversion.width.value_or(0) - std::ssize(shown), 0),
                          ' ');
      return addText(conversion.padsRight() ? shown + padding : padding + shown);
    }
    if (!value || !value->type.isScalar() ||
        value->type.isFloat() != isAmong(conversion.kind, "fFeEgGaA") ||
        (conversion.kind == 's' && !value->type.isPointer()))
      refuse("does not match its argument");
    if (conversion.kind == 's')
      return addString(conversion, cast(Type::pointer(Type::byte()), value));
    if (value->type.isFloat()) {
      // Without the "l", PoCL rounds the value to a float.
      print.format += concat(conversion.prefix(), "l", conversion.kind);
      return print.arguments.push_back(value);
    }
    bool isWide =
        conversion.kind == 'p' || (!conversion.length.empty() && conversion.length[0] != 'h');
    conversion.flags += conversion.kind == 'p' ? "#" : "";
    print.format += concat(conversion.prefix(), isWide ? "l" : conversion.length,
                           conversion.kind == 'p' ? 'x' : conversion.kind);
    print.arguments.push_back(cast(Type::integer(isWide ? 64 : 32, true), value));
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
    Expr most = int64(conversion.precision.value_or(std::numeric_limits<int64_t>::max()));
    code.emplace_back(Decl{length->variable, int64(0)});
    code.emplace_back(While{both(lt(length, most), cast(Type::boolean(), index(text, length))),
                            {},
                            {Assign{length, plus(length, 1)}}});
    Stmt letters = forRange("letter", int64(0), length, [&](const Expr &i) {
      return Block{Print{"%c", {cast(Type::int32(), index(text, i))}}};
    });
    Stmt padding = forRange("space", length, int64(conversion.width.value_or(0)),
                            [](const Expr &) { return Block{Print{" "}}; });
    if (!conversion.width)
      return code.push_back(letters);
    append(code, conversion.padsRight() ? Block{letters, padding} : Block{padding, letters});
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
