#include "polyhedral/VectorVariants.h"

#include "ir/Build.h"
#include "ir/Variants.h"
#include "ir/Walk.h"
#include "polyhedral/vector/Vectorize.h"

namespace aclang::polyhedral {
using namespace ir;

Block chooseByVectorWidth(const targets::Target &target, size_t count,
                          const std::function<Block(const targets::VectorUnit &)> &variantFor) {
  Block plan = variantFor(target.vectorUnits[count - 1]);
  for (size_t i = count - 1; i-- > 0;) {
    const targets::VectorUnit &unit = target.vectorUnits[i];
    plan = {If{le(int64(unit.bytes), query(Op::VectorBytes)), variantFor(unit), std::move(plan)}};
  }
  return plan;
}

std::optional<Block> vectorizeLaunches(const Block &plan, const Location &location,
                                       const targets::Target &target, const Options &options,
                                       Diagnostics &diagnostics) {
  if (options.level < Level::Vectorize || target.vectorUnits.empty())
    return std::nullopt;
  std::set<std::string> counters;
  Block variants =
      chooseByVectorWidth(target, target.vectorUnits.size(), [&](const targets::VectorUnit &unit) {
        Block code = cloneWithFreshVariables(plan);
        walk(code, [&](Stmt &stmt) {
          if (auto *launch = stmt.as<Launch>()) {
            launch->variant = vectorVariant(unit.bytes);
            for (const std::string &name :
                 vectorizeLoops(launch->body,
                                {.vectorBytes = unit.bytes, .prefetchBytes = target.prefetchBytes}))
              counters.insert(name);
          }
        });
        return code;
      });
  if (counters.empty())
    return std::nullopt;
  std::string names;
  for (const std::string &name : counters)
    names += concat(names.empty() ? "'" : ", '", name, "'");
  diagnostics.done(location, concat("for ", target.name, ": vectorized along ", names));
  return variants;
}

} // namespace aclang::polyhedral
