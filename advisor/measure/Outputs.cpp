#include "advisor/measure/Outputs.h"

#include "ir/Diagnostics.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <cmath>

namespace aclang::advisor {
namespace {

using llvm::StringRef;

/// Takes a number with a point or an exponent from the front, and gives what its last digit is
/// worth.
std::optional<std::pair<double, double>> takeReal(StringRef &text) {
  StringRef digits = text.take_while(
      [](char each) { return llvm::isDigit(each) || StringRef("+-.eE").contains(each); });
  double value = 0;
  if (digits.find_first_of(".eE") == StringRef::npos || digits.getAsDouble(value))
    return std::nullopt;
  text = text.drop_front(digits.size());
  StringRef mantissa = digits.take_front(digits.find_first_of("eE"));
  StringRef power = digits.substr(mantissa.size() + 1);
  int exponent = 0;
  power.consume_front("+");
  power.getAsInteger(10, exponent);
  return std::pair(value,
                   std::pow(10.0, exponent - static_cast<int>(mantissa.split('.').second.size())));
}

bool agree(StringRef a, StringRef b) {
  // As much as a regrouped sum of floats can differ.
  constexpr double tolerance = 1e-4;
  while (a != b && !a.empty() && !b.empty()) {
    a = a.ltrim(' ');
    b = b.ltrim(' ');
    auto first = takeReal(a);
    auto second = takeReal(b);
    if (first && second) {
      if (std::abs(first->first - second->first) >
          tolerance * std::abs(first->first) + 1.5 * std::min(first->second, second->second))
        return false;
    } else if (first || second || a.take_front() != b.take_front()) {
      return false;
    } else {
      a = a.substr(1);
      b = b.substr(1);
    }
  }
  return a == b;
}

} // namespace

std::string firstDifference(const std::string &original, const std::string &again,
                            const std::string &output) {
  constexpr size_t shown = 80;
  auto linesOf = [](StringRef text) { return llvm::to_vector(llvm::split(text, '\n')); };
  for (auto [expected, repeated, found] :
       llvm::zip_longest(linesOf(original), linesOf(again), linesOf(output)))
    if (expected == repeated && !agree(expected.value_or(""), found.value_or("")))
      return concat("it printed '", found.value_or("").take_front(shown).str(), "' for '",
                    expected.value_or("").take_front(shown).str(), "'");
  return "";
}

} // namespace aclang::advisor
