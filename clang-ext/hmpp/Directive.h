#pragma once

#include "clang-ext/pragmas/GeneratedCode.h"
#include "clang-ext/pragmas/PragmaHandlers.h"

/// The syntax of `#pragma hmpp [<group>] [label] directive, clause...`.
namespace aclang::frontend::hmpp {

using pragmas::Fault;

struct Word {
  std::string text;
  clang::SourceLocation where;
};

/// One item of `args[...]`: a name, `*`, a number or a range of numbers.
struct Selector {
  /// Before `::`.
  Word label;
  /// It starts with `::`.
  bool isResident = false;
  Word name;
  std::optional<std::pair<size_t, size_t>> positions;
};

/// `args[...].name=values`, where any part but the name may be missing. A bare `args[...]` has the
/// name "args".
struct Clause {
  Word name;
  std::vector<Selector> arguments;
  /// Expressions, with macros expanded.
  std::vector<std::string> values;
  /// After `of`.
  std::vector<std::string> shape;

  /// For `name` and `name=true`.
  bool isOn() const { return values.empty() || values.front() != "false"; }
};

struct Directive {
  Word group;
  Word label;
  Word name;
  std::vector<Clause> clauses;
  clang::SourceLocation begin;

  bool is(std::initializer_list<llvm::StringRef> names) const {
    return llvm::is_contained(names, name.text);
  }
  /// Null unless it has one.
  const Clause *find(llvm::StringRef clause) const;
  /// A label with no group is a group of its own.
  const std::string &groupName() const { return group.text.empty() ? label.text : group.text; }
};

/// Joins the lines of a pragma that goes on after `&`.
class Lines {
public:
  /// Returns the whole pragma once its last line has come. Throws Fault.
  std::optional<pragmas::Pragma> add(pragmas::Pragma line);
  /// Where a pragma waits for its next line, if one does.
  clang::SourceLocation unfinished() const {
    return pending ? pending->end : clang::SourceLocation();
  }

private:
  std::optional<pragmas::Pragma> pending;
};

/// Throws Fault.
Directive parse(clang::Preprocessor &preprocessor, const pragmas::Pragma &pragma);

/// The arguments of `f(a, b);`, or nothing for any other statement.
std::optional<std::vector<pragmas::Tokens>> argumentsOfCall(pragmas::Tokens statement);

} // namespace aclang::frontend::hmpp
