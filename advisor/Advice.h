#pragma once

#include "clang-ext/Survey.h"
#include "costmodel/Model.h"

#include <algorithm>

/// What the advisor's three modules hand to each other: analysis makes the variants, prediction
/// gives them times, and rewriting turns them into source.
namespace aclang::advisor {

/// How a nest is shared out.
struct Shape {
  enum class Schedule : uint8_t { Default, Cyclic, Dynamic };

  size_t collapse = 1;
  /// The depth of the loop that changes places with the next.
  std::optional<size_t> interchange;
  /// Teams share the outer loop, and threads the next.
  bool isSplit = false;
  bool isSimd = false;
  bool isOneTeam = false;
  Schedule schedule = Schedule::Default;
};

/// One item of a `map` clause.
struct Mapped {
  std::string name;
  bool isSent = true;
  bool isFetched = false;
  /// In elements. Null if it is the whole variable, or if `length` gives its size.
  ir::Expr first;
  ir::Expr count;
  /// As the source or the user has it.
  std::string length;
  /// Null if they are not known.
  ir::Expr bytes;
  /// With its section.
  std::string text;
};

/// Code that goes to a device, with the data that it needs there.
struct Offload {
  ir::HostData data;
  std::vector<Mapped> maps;
  /// The maps and the variants are right if all of these hold. The host runs it otherwise.
  std::vector<ir::Expr> conditions;
  std::vector<std::string> pointerTests;
  /// Of the constants that the maps use.
  std::vector<std::string> definitions;
  /// What could not be proved, and what the user could do for a simpler directive.
  std::vector<std::string> notes;
};

struct Timing {
  costmodel::Prediction predicted;
  /// For one execution, in each run.
  std::vector<double> runs;

  std::optional<double> measured() const {
    return runs.empty() ? std::nullopt : std::optional(std::ranges::min(runs));
  }
};

struct Variant {
  Shape shape;
  /// A `target data` around its scope holds its arrays.
  bool isHoisted = false;
  /// Beyond those of its loop's offload.
  std::vector<ir::Expr> conditions;
  /// Over the integer parameters of the loop's region.
  costmodel::Quantities<ir::Expr> work;
  Timing time;
  /// What went wrong when it was measured.
  std::string fault;
};

struct Rejection {
  std::string variant;
  std::string reason;
};

struct Loop {
  frontend::SurveyedLoop source;
  /// Why it is left alone. The rest may then be missing.
  std::string obstacle;
  Offload offload;
  /// The data-sharing clauses of every variant, and what the loop's own directive lacks of them.
  std::vector<std::string> sharing;
  std::vector<std::string> addedSharing;
  /// For a directive on the second loop, whose threads must see the first one's counter.
  std::vector<std::string> innerSharing;
  /// The conditions of its own `if` clauses.
  std::vector<std::string> requests;
  std::optional<size_t> scope;
  std::vector<Variant> variants;
  std::vector<Rejection> rejections;
  costmodel::Quantities<ir::Expr> hostWork;
  Timing onHost;
  /// With none, it stays on the host.
  std::optional<size_t> chosen;
};

struct Scope {
  frontend::SurveyedScope source;
  Offload offload;
};

struct Advice {
  std::string text;
  std::vector<Loop> loops;
  std::vector<Scope> scopes;
};

/// A number of the list that `-o` writes; without a line, for every loop.
struct Pick {
  std::optional<unsigned> line;
  /// From one. Zero is the host.
  size_t rank = 0;
};

} // namespace aclang::advisor
