#include "polyhedral/emit/Launches.h"

#include "ir/Build.h"
#include "ir/Variants.h"
#include "ir/Walk.h"

#include <algorithm>
#include <bit>

namespace aclang::polyhedral {
using namespace ir;

Stmt launchTasks(const KernelContext &context, const std::string &purpose, Tasks tasks,
                 Block perWorker) {
  Launch launch{purpose, int64(1), int64(1), context.variant, std::move(perWorker), true};
  switch (context.target.mapping) {
  case targets::Mapping::Tasks:
    launch.groups = minimum(query(Op::ComputeUnits), tasks.count);
    launch.body.emplace_back(std::move(tasks));
    break;
  case targets::Mapping::Grid:
    launch.groupSize = int64(context.target.groupSize);
    launch.groups = ceilDiv(tasks.count, launch.groupSize);
    append(launch.body, {Decl{tasks.task, query(Op::ItemId)},
                         If{lt(use(tasks.task), tasks.count), std::move(tasks.body)}});
    break;
  case targets::Mapping::SingleItem:
    launch.body.emplace_back(For{tasks.task, int64(0), tasks.count, std::move(tasks.body)});
  }
  return launch;
}

Block ifLocalMemoryFits(Block code, Block otherwise, const Expr &isWanted) {
  auto launch = std::ranges::find_if(code, &Stmt::is<Launch>);
  uint64_t bytes = 0;
  walk(*launch, [&](const Stmt &stmt) {
    if (const auto *decl = stmt.as<Decl>();
        decl != nullptr && decl->variable->storage == Storage::Local)
      bytes += decl->variable->type.size();
  });
  // A driver may refuse a whole program for one kernel that is too large, so those of each size are
  // built apart, and only where they fit.
  uint64_t budget = bytes <= (16 << 10) ? 16 << 10 : std::bit_ceil(bytes);
  launch->as<Launch>()->variant = localMemoryVariant(budget);
  Expr fits = both(le(int64(static_cast<int64_t>(budget)), query(Op::LocalBytes)),
                   cast(Type::boolean(), query(Op::NextLaunchFits)));
  Block chosen(launch, code.end());
  code.erase(launch, code.end());
  code.emplace_back(
      If{isWanted ? both(isWanted, fits) : fits, std::move(chosen), std::move(otherwise)});
  return code;
}

Var makeTable(const std::string &name, const Type &element, int64_t rows, int64_t columns,
              Storage storage) {
  return makeVariable(name, Type::array(Type::array(element, columns), rows), storage);
}

} // namespace aclang::polyhedral
