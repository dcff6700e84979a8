#pragma once

#include "ir/analysis/HostData.h"

#include <span>

/// The parallel loops of a file, as the advisor sees them. No Clang header shows through.
namespace aclang::frontend {

/// Offsets in the file's text.
struct Span {
  size_t begin = 0;
  size_t end = 0;
};

/// For the integers that are not known when the file is compiled.
struct Sizes {
  std::map<std::string, int64_t> given;
  int64_t fallback = 0;
};

/// Host code as a region, with what the source suggests about its parameters.
struct SurveyedCode {
  ir::HostLoop loop;
  /// By name. The others have the fallback.
  std::map<std::string, int64_t> values;
  /// By name: the lengths with which array parameters are declared.
  std::map<std::string, std::string> declaredLengths;
};

struct SurveyedLoop {
  struct Clause {
    std::string name;
    std::string text;
    /// What follows its last colon, or else all between its parentheses.
    std::vector<std::string> items;
  };
  /// One loop of the perfect nest.
  struct Level {
    /// From `for` to the closing parenthesis.
    Span header;
    std::string counter;
    /// Why a directive could not apply to it, or nothing.
    std::string obstacle;
    /// Its bounds use none of the outer counters.
    bool isRectangular = false;
    bool declaresCounter = false;
  };

  ir::Location location;
  /// Why it is left alone. The rest may then be missing.
  std::string obstacle;
  /// Its line or lines, without the last line's end.
  Span directive;
  /// From the directive, or an `#if` around it, to the end of the loop.
  Span statement;
  std::vector<Clause> clauses;
  bool isSimd = false;
  bool hasInnerDirective = false;
  size_t collapse = 1;
  std::vector<Level> nest;
  SurveyedCode code;
  /// Of the variables that it uses, those whose changes nobody sees, and those that each thread of
  /// an enclosing `parallel` has its own of.
  std::set<std::string> dead;
  std::set<std::string> threadsOwn;
  /// The directive of that `parallel`, which must go if any of its loops is offloaded.
  std::optional<Span> team;
  /// It has other directives, which would then bind to a caller's team.
  bool needsTeam = false;
  /// Where its callees' constants are declared, by name.
  std::map<std::string, size_t> constants;
};

/// Statements around some loops, in which the host touches no arrays.
struct SurveyedScope {
  Span statements;
  /// By the number of each loop: how often it runs in one execution of the scope.
  std::map<size_t, double> executions;
  /// With its swaps left out.
  SurveyedCode code;
  /// The groups of pointers that take each other's values.
  std::vector<std::set<std::string>> swapped;
  /// Scalars that a pointer may lead to. The loops count too: each takes the host's copy.
  bool readsExposedScalars = false;
  bool writesExposedScalars = false;
  bool usesClosure = false;
};

struct Survey {
  std::string text;
  std::vector<SurveyedLoop> loops;
  std::vector<SurveyedScope> scopes;
  std::string hostArchitecture;
  unsigned optimizationLevel = 0;
  bool allowsReassociation = false;
};

/// Takes the arguments of `clang -cc1`. Returns nothing if there were errors, which it has
/// reported.
std::optional<Survey> surveyFile(std::span<const char *const> arguments, const Sizes &sizes,
                                 ir::Diagnostics &diagnostics);

/// The flags with which a project compiles a file, from the compile_commands.json in this folder,
/// or with none, from the nearest above the file. Throws UserError if a given one does not have the
/// file.
std::vector<std::string> findCompileFlags(const std::string &file, const std::string &folder);

} // namespace aclang::frontend
