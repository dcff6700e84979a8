#pragma once

#include "clang-ext/openacc/Uses.h"
#include "image/OpenACC.h"

#include <map>

/// What a compute construct is given by the host, by OpenACC's explicit and implicit rules. The
/// host's call and the region's parameters both follow from this.
namespace aclang::frontend::openacc {

struct Capture {
  image::acc::Tag kind = image::acc::Tag::Value;
  uint64_t flags = 0;
  std::string name;
  /// A variable's name, `this`, or the item of a `firstprivate` clause. Null for a length.
  const clang::Expr *expr = nullptr;
  const clang::ValueDecl *variable = nullptr;
  /// The type whose length this is.
  const clang::VariableArrayType *array = nullptr;
  /// The region may change it, and the host is not to see that.
  bool isChangedPrivately = false;
};

/// The same in both parses of a file, unless they disagree about the region's parameters.
inline std::string signatureOf(const Capture &capture) {
  return capture.name + ":" + std::to_string(static_cast<int>(capture.kind)) + " ";
}

struct RegionCaptures {
  std::vector<Capture> captures;
  /// A reduction on one of these implies `copy`.
  std::vector<const clang::Expr *> reducedSections;
  /// Scalars whose new values are lost, although the host goes on to read them.
  std::vector<const clang::DeclRefExpr *> lostStores;
};

/// For each compute construct of the function.
std::map<const Construct *, RegionCaptures> findCaptures(const clang::FunctionDecl &definition);

} // namespace aclang::frontend::openacc
