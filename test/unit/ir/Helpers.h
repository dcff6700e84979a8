#pragma once

#include "ir/Text.h"

namespace aclang::test {

/// Parses a region with the parameters `%a` and `%b`, which point to doubles, and the int `%n`.
inline ir::Region parseRegion(const std::string &body) {
  return ir::parse("(aclang-ir 1) (region \"r\" {(%a f64*) (%b f64*) (%n i32)} {" + body + "})")
      .regions.front();
}

inline std::string text(const ir::Region &region) { return ir::print({{}, {region}}); }

/// A loop over [0, end).
inline std::string loop(const std::string &counter, const std::string &end,
                        const std::string &body) {
  return "(for (" + counter + " i32) 0:i32 " + end + " 1 false {} {" + body + "})";
}

/// A loop of `%i` over [0, n) that teams and threads share.
inline std::string parallelLoop(const std::string &body) {
  return "(workshare true true 1 _ _ 0:bool {} {} {" + loop("%i", "%n", body) + "})";
}

} // namespace aclang::test
