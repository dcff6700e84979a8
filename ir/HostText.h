#pragma once

#include "ir/passes/HoistFixedValues.h"

namespace aclang::ir {

/// What the host's source calls a parameter of a region.
struct HostName {
  std::string text;
  /// The parameter stands for the address of that.
  bool isAddress = false;
  bool isArray = false;
  /// It may be part of another object.
  bool isReference = false;
  /// The size of `text[0]`, or null if it has no elements.
  Expr elementBytes;
  bool hasRows = false;
  /// The `std::vector` that it was read from.
  std::string vector;
  /// It is found by an offset in bytes, because the source has no name for it.
  bool isHidden = false;

  /// The variable is all that the parameter can reach.
  bool isObject() const { return isAddress || isArray; }
  std::string pointer() const { return isAddress && !isArray ? "&" + text : text; }
};

/// Writes integers and addresses as C, in the names of the host's source.
class HostText {
public:
  void name(const Var &parameter, HostName name) { names[parameter] = std::move(name); }
  /// Its parameters must have their names.
  void name(const FixedValue &fixed);
  /// Throws UserError if it has none.
  const HostName &nameOf(const Var &parameter) const;

  std::string of(const Expr &expr) const { return spell(expr).text; }
  /// The `&&` of them all, or nothing.
  std::string ofAll(const std::vector<Expr> &conditions) const;

private:
  struct Text {
    std::string text;
    int precedence;

    std::string within(int outer) const { return precedence < outer ? "(" + text + ")" : text; }
  };

  Text spell(const Expr &expr) const;
  Text spellCast(const Expr &cast, bool mustWiden) const;
  std::optional<std::string> namedPlace(const Expr &place) const;
  /// What stands before a member's name: `s.` or `p->`.
  std::optional<std::string> accessTo(const Expr &record) const;
  /// As a `char *`.
  std::string addressText(const Expr &place) const;

  std::map<Var, HostName> names;
};

} // namespace aclang::ir
