#include "ir/passes/ImplyReductions.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Accumulation.h"
#include "ir/analysis/Effects.h"

namespace aclang::ir {

void implyReductions(Block &body, Diagnostics &diagnostics) {
  VarSet addressTaken = effectsOf(body).addressTaken;
  // Outer loops come first, so an inner one reduces into the partial result of the one around it.
  walk(body, [&](Stmt &stmt) {
    auto *workshare = stmt.as<Workshare>();
    if (workshare == nullptr)
      return;
    VarSet own = effectsOf(stmt).declared;
    for (const Var &variable : effectsOf(workshare->body).written) {
      if (own.contains(variable) || addressTaken.contains(variable))
        continue;
      std::optional<Combine> combine = accumulationInto(use(variable), workshare->body);
      if (!combine)
        continue;
      Var partial = makeVariable(variable->name, variable->type);
      substitute(workshare->body, {{variable, use(partial)}});
      workshare->reductions.push_back({*combine, partial, use(variable)});
      diagnostics.warning(stmt.location,
                          concat("the iterations share '", variable->name,
                                 "', and only accumulate into it: made a reduction; other "
                                 "compilers may need the 'reduction' clause"));
    }
  });
}

} // namespace aclang::ir
