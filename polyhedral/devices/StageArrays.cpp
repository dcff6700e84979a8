#include "polyhedral/devices/StageArrays.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Variants.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "polyhedral/emit/Launches.h"

namespace aclang::polyhedral {
using namespace ir;

namespace {

/// Every use must be a load, or else the address might get out.
bool onlyLoads(const Block &kernel, const Var &pointer) {
  size_t uses = 0;
  size_t loads = 0;
  walkExprs(kernel, [&](const Expr &expr) { uses += expr->variable == pointer ? 1 : 0; });
  walk(kernel, [&](const Stmt &stmt) {
    if (!stmt.is<Atomic>())
      forEachLoad(stmt, [&](const Expr &place) {
        loads += basePointer(place) && basePointer(place)->variable == pointer ? 1 : 0;
      });
  });
  return uses > 0 && uses == loads;
}

} // namespace

bool stageArray(Block &plan, const Var &pointer, int64_t elements) {
  const Type &element = pointer->type.element().withoutArrays();
  bool isStaged = false;
  expandEach(plan, [&](Stmt stmt, Block &out) {
    const auto *launch = stmt.as<Launch>();
    int64_t items = launch != nullptr ? constantOf(launch->groupSize).value_or(1) : 1;
    // A kernel that has local memory has been chosen for fitting as it is.
    if (items == 1 || isLocalMemoryVariant(launch->variant) || !element.isNumber() ||
        !onlyLoads(launch->body, pointer))
      return out.push_back(std::move(stmt));
    Block staged = cloneWithFreshVariables({stmt});
    Block &kernel = staged.front().as<Launch>()->body;
    Var copy =
        makeVariable(pointer->name + "_copy", Type::array(element, elements), Storage::Local);
    substitute(kernel, {{pointer, cast(pointer->type, addressOf(index(use(copy), int64(0))))}});
    Stmt fill = forRange(
        "element", query(Op::LocalId), int64(elements),
        [&](const Expr &at) {
          return Block{
              Assign{index(use(copy), at), index(cast(Type::pointer(element), use(pointer)), at)}};
        },
        items);
    prepend(kernel, {Decl{copy}, std::move(fill), Barrier{}});
    append(out, ifLocalMemoryFits(std::move(staged), {std::move(stmt)}));
    isStaged = true;
  });
  return isStaged;
}

} // namespace aclang::polyhedral
