#include "polyhedral/vector/Chains.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"

namespace aclang::polyhedral {
using namespace ir;

void shortenChains(Block &kernel) {
  walk(kernel, [](Stmt &stmt) {
    auto *loop = stmt.as<For>();
    const auto *step =
        loop != nullptr && loop->body.size() == 1 ? loop->body.front().as<Assign>() : nullptr;
    if (step == nullptr || !step->target->variable || !step->target->type.isFloat())
      return;
    auto [sum, value] = *step;
    if ((!value->is(Op::Add) && !value->is(Op::Sub)) || !same(value->operands[0], sum) ||
        !value->operands[1]->is(Op::Mul))
      return;
    Block body;
    Expr product = let(body, "product", value->operands[1]);
    body.emplace_back(Assign{sum, rebuild(value, {sum, product})});
    loop->body = std::move(body);
  });
}

} // namespace aclang::polyhedral
