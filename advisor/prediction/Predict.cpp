#include "advisor/prediction/Predict.h"

#include "advisor/analysis/Shapes.h"
#include "driver/Pipeline.h"
#include "driver/Traits.h"
#include "driver/Workload.h"
#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringRef.h>

#include <cmath>

namespace aclang::advisor {
namespace {

using costmodel::Quantity;
using costmodel::Workload;
using Counts = costmodel::Quantities<ir::Expr>;

/// Gives integers the values that the user, the source or the default suggests.
class Evaluator {
public:
  Evaluator(const Offload &offload, const frontend::SurveyedCode &code,
            const frontend::Sizes &sizes)
      : offload(offload), code(code), sizes(sizes) {}

  int64_t valueOf(const std::string &name) const {
    if (int64_t number = 0; !llvm::StringRef(name).getAsInteger(10, number))
      return number;
    for (const SizeList *known : {&sizes.given, &code.values})
      if (auto found = known->find(name); found != known->end())
        return found->second;
    return sizes.fallback;
  }

  /// Zero if it is not known.
  double of(const ir::Expr &expr) const {
    if (!expr)
      return 0;
    // Counts can exceed every integer type.
    if (expr->type == ir::Type::int64() && (expr->is(ir::Op::Add) || expr->is(ir::Op::Mul))) {
      double a = of(expr->operands[0]);
      double b = of(expr->operands[1]);
      return expr->is(ir::Op::Add) ? a + b : a * b;
    }
    ir::Expr value = ir::rewrite(expr, [&](const ir::Expr &node) {
      return node->variable && node->type.isIntegral()
                 ? ir::integer(node->type, valueOf(offload.data.text.nameOf(node->variable).text))
                 : nullptr;
    });
    return static_cast<double>(ir::constantOf(value).value_or(0));
  }

  double bytesOf(const Mapped &mapped) const {
    if (mapped.bytes)
      return std::max(of(mapped.bytes), 0.0);
    for (const ir::HostData::Operand &operand : offload.data.operands)
      if (operand.name.text == mapped.name)
        return of(operand.name.elementBytes) * static_cast<double>(valueOf(mapped.length));
    return 0;
  }

  void addFootprint(Workload &work) const {
    for (const ir::HostData::Operand &operand : offload.data.operands) {
      auto mapped = std::ranges::find(offload.maps, operand.name.text, &Mapped::name);
      double bytes = mapped != offload.maps.end() ? bytesOf(*mapped) : 0;
      if (operand.extent.begin)
        bytes = std::max(of(operand.extent.end) - of(operand.extent.begin), 0.0);
      costmodel::addArray(work, bytes, operand.writes);
    }
  }

  void addTransfers(Workload &work, double share) const {
    for (const Mapped &mapped : offload.maps) {
      work[Quantity::BytesIn] += mapped.isSent ? share * bytesOf(mapped) : 0;
      work[Quantity::BytesOut] += mapped.isFetched ? share * bytesOf(mapped) : 0;
    }
  }

private:
  const Offload &offload;
  const frontend::SurveyedCode &code;
  const frontend::Sizes &sizes;
};

Workload traitsOf(ir::Region region, const Compiler &compiler) {
  std::ostringstream unheard;
  ir::Diagnostics silent(unheard, {});
  driver::prepareRegion(region, {}, silent, compiler.tuning.level, compiler.allowsReassociation);
  driver::lowerRegion(region, {}, compiler.target, compiler.tuning, {}, silent);
  return driver::traitsOf(region.body, compiler.tuning.level);
}

void countVariants(Loop &loop, const Compiler &compiler) {
  loop.hostWork =
      driver::countWork(loop.offload.data.region, static_cast<int64_t>(loop.source.collapse))
          .quantities;
  loop.hostWork[Quantity::IsSimd] = ir::int64(loop.source.isSimd ? 1 : 0);
  // Only the order of the loops and a chunk change what the optimiser does.
  std::map<std::pair<std::optional<size_t>, bool>, Workload> traits;
  for (Variant &variant : loop.variants) {
    const Shape &shape = variant.shape;
    ir::Region region = reshape(loop, shape).value_or(loop.offload.data.region);
    bool hasChunks = shape.schedule == Shape::Schedule::Cyclic;
    auto [known, isNew] = traits.try_emplace({shape.interchange, hasChunks});
    if (isNew)
      known->second = traitsOf(region, compiler);
    Counts &work = variant.work =
        driver::countWork(region, shape.isSplit ? 2 : static_cast<int64_t>(shape.collapse))
            .quantities;
    for (auto [count, trait] : llvm::zip(work.values, known->second.values))
      count = ir::plus(count, static_cast<int64_t>(trait));
    for (auto [quantity, holds] : {std::pair(Quantity::IsSplit, shape.isSplit),
                                   {Quantity::IsSimd, shape.isSimd},
                                   {Quantity::HasChunks, hasChunks},
                                   {Quantity::IsHoisted, variant.isHoisted}})
      work[quantity] = ir::int64(holds ? 1 : 0);
  }
}

/// A variant that the model cannot tell from a simpler one gets that one's time.
void evenOutTies(std::vector<Variant> &variants) {
  constexpr double resolution = 0.05;
  for (Variant &variant : variants) {
    double &own = variant.time.predicted.seconds;
    own = llvm::find_if(variants, [&](const Variant &simpler) {
            return &simpler == &variant ||
                   std::abs(std::log(simpler.time.predicted.seconds / own)) < resolution;
          })->time.predicted.seconds;
  }
}

} // namespace

void countWork(Advice &advice, const Compiler &compiler) {
  for (Loop &loop : advice.loops)
    if (loop.obstacle.empty())
      countVariants(loop, compiler);
}

Workload workloadOf(const Advice &advice, const Loop &loop, const Variant *variant,
                    const frontend::Sizes &sizes) {
  Evaluator own(loop.offload, loop.source.code, sizes);
  Workload work;
  for (auto [value, count] :
       llvm::zip(work.values, (variant != nullptr ? variant->work : loop.hostWork).values))
    value = std::max(own.of(count), 0.0);
  own.addFootprint(work);
  if (variant == nullptr || !variant->isHoisted || !loop.scope) {
    own.addTransfers(work, 1);
    return work;
  }
  const Scope &scope = advice.scopes[*loop.scope];
  double executions = llvm::sum_of(llvm::make_second_range(scope.source.executions));
  Evaluator(scope.offload, scope.source.code, sizes).addTransfers(work, 1 / executions);
  return work;
}

SizeList sizesOf(const Loop &loop, const frontend::Sizes &sizes) {
  Evaluator evaluator(loop.offload, loop.source.code, sizes);
  SizeList used;
  ir::walk(loop.hostWork[Quantity::Iterations], [&](const ir::Expr &node) {
    if (node->variable) {
      const std::string &name = loop.offload.data.text.nameOf(node->variable).text;
      used[name] = evaluator.valueOf(name);
    }
  });
  return used;
}

void predict(Advice &advice, const costmodel::Model &model, const frontend::Sizes &sizes) {
  for (Loop &loop : advice.loops) {
    if (!loop.obstacle.empty())
      continue;
    loop.onHost.predicted =
        model.predict(workloadOf(advice, loop, nullptr, sizes), costmodel::Side::Host);
    for (Variant &variant : loop.variants)
      variant.time.predicted =
          model.predict(workloadOf(advice, loop, &variant, sizes), costmodel::Side::Device);
    evenOutTies(loop.variants);
    std::multimap<double, Variant> ranked;
    for (Variant &variant : std::exchange(loop.variants, {}))
      ranked.emplace(variant.time.predicted.seconds, variant);
    llvm::append_range(loop.variants, llvm::make_second_range(ranked));
  }
}

} // namespace aclang::advisor
