#include "driver/Traits.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "polyhedral/vector/Addresses.h"

#include <llvm/ADT/STLExtras.h>

#include <cmath>

namespace aclang::driver {
namespace {

using namespace ir;
using costmodel::Quantity;

bool isVector(const Expr &expr) { return expr->type.isVector(); }

class PlanReader {
public:
  costmodel::Workload run(const Block &plan) {
    readPlan(plan);
    for (Quantity kind : {Quantity::Gathered, Quantity::Scattered, Quantity::DownColumns})
      traits[kind] = std::round(100 * traits[kind] / std::max(elements, 1.0));
    return traits;
  }

private:
  /// It follows the way that a usual run takes.
  void readPlan(const Block &plan) {
    for (const Stmt &stmt : plan)
      if (const auto *launch = stmt.as<Launch>())
        readKernel(*launch);
      else if (const auto *guard = stmt.as<Guard>())
        readPlan(guard->fast);
      else if (const auto *branch = stmt.as<If>())
        readPlan(branch->then);
      else
        forEachBlock(stmt, [&](const Block &inner) { readPlan(inner); });
  }

  void readKernel(const Launch &launch) {
    ++traits[Quantity::Kernels];
    if (launch.purpose == "contraction")
      traits[Quantity::IsContraction] = 1;
    if (launch.purpose == "contraction" || launch.purpose == "tiled")
      traits[Quantity::IsTuned] = 1;
    walk(launch.body, [&](const Stmt &stmt) {
      if (const auto *loop = stmt.as<For>();
          loop != nullptr && !contains<For>(loop->body) && containsExpr(loop->body, isVector))
        readVectorLoop(*loop);
    });
  }

  void readVectorLoop(const For &loop) {
    auto count = [&](Quantity kind, bool holds, double amount) {
      elements += amount;
      traits[kind] += holds ? amount : 0;
    };
    walkExprs(loop.body, [&](const Expr &expr) {
      auto lanes = static_cast<double>(isVector(expr) ? expr->type.length() : 0);
      traits[Quantity::Lanes] = std::max(traits[Quantity::Lanes], lanes);
      if (expr->is(Op::MakeVector) && llvm::count_if(expr->operands, readsMemory) > 1)
        count(Quantity::Gathered, true, lanes);
      else if (const Expr &place = expr->is(Op::Lanes) ? expr->operands[0] : nullptr;
               place && basePointer(place) && mentions(place, loop.counter))
        count(Quantity::DownColumns, !polyhedral::isContiguous(place, loop.counter), lanes);
    });
    walk(loop.body, [&](const Stmt &stmt) {
      for (const Expr &target : targetsOf(stmt))
        if (!isVector(target) && basePointer(target))
          count(Quantity::Scattered, true, 1);
    });
  }

  costmodel::Workload traits;
  double elements = 0;
};

} // namespace

costmodel::Workload traitsOf(const Block &plan, polyhedral::Level level) {
  costmodel::Workload traits = PlanReader().run(plan);
  traits[Quantity::Level] = static_cast<double>(level);
  return traits;
}

} // namespace aclang::driver
