#include "advisor/analysis/Shapes.h"

#include "advisor/analysis/Sharing.h"
#include "ir/Build.h"
#include "ir/Walk.h"
#include "polyhedral/parallel/ExamineNest.h"

#include <llvm/ADT/STLExtras.h>

namespace aclang::advisor {
namespace {

using polyhedral::Freedom;

class ShapeFinder {
public:
  explicit ShapeFinder(Loop &loop) : loop(loop) {}

  void run() {
    if (std::string cause = whyOneTeam(); !cause.empty()) {
      reject("teams", cause);
      return add({.isOneTeam = true}, 0);
    }
    examineLevels();
    size_t free = 1;
    while (free < nest.size() && freedoms[free].obstacle.empty())
      ++free;
    for (size_t depth = 1; depth <= free; ++depth)
      add({.collapse = depth}, depth);
    addSimd({}, 1);
    if (free > 1)
      addSimd({.collapse = free}, free);
    if (free < nest.size() || hasImperfectLevel())
      reject(concat("collapse(", free + 1, ")"), whyNotFree(free));
    if (free > 1) {
      add({.isSplit = true}, 2);
      addSimd({.isSplit = true}, 2);
    } else if (nest.size() > 1 || hasImperfectLevel()) {
      reject("split", whyNotFree(1));
    }
    add({.schedule = Shape::Schedule::Cyclic}, 1);
    add({.schedule = Shape::Schedule::Dynamic}, 1);
    for (size_t depth = 0; depth + 1 < nest.size(); ++depth)
      addInterchange(depth, free);
  }

private:
  std::string whyOneTeam() const {
    if (ir::contains<ir::Critical>(region.body))
      return "a critical section excludes only the threads of one team";
    for (const std::string &item : itemsOf(loop.source, "firstprivate"))
      if (itemsOf(loop.source, "lastprivate").contains(item))
        return concat("'", item, "' cannot be both 'firstprivate' and 'lastprivate' there");
    return "";
  }

  void examineLevels() {
    freedoms = polyhedral::examineNest(region, nest.size(), loop.offload.conditions);
    bool keepsLastValues = !itemsOf(loop.source, "lastprivate").empty();
    for (size_t depth = 1; depth < nest.size(); ++depth) {
      const frontend::SurveyedLoop::Level &level = nest[depth];
      Freedom &freedom = freedoms[depth];
      if (!level.isRectangular)
        freedom = {"its bounds depend on an outer loop"};
      else if (depth < loop.source.collapse)
        freedom = {};
      else if (!level.obstacle.empty())
        freedom = {level.obstacle};
      else if (keepsLastValues)
        freedom = {"the directive has a 'lastprivate' clause"};
      else if (llvm::any_of(loop.offload.data.results,
                            [&](auto &result) { return result->name == level.counter; }))
        freedom = {"its counter is used afterwards"};
    }
  }

  bool hasImperfectLevel() const {
    ir::Region copy = region;
    std::vector<ir::For *> loops = polyhedral::nestOf(copy);
    return loops.size() >= nest.size() &&
           ir::contains<ir::For, ir::While>(loops[nest.size() - 1]->body);
  }

  std::string whyNotFree(size_t depth) const {
    if (depth >= nest.size())
      return concat("the body of the loop over '", nest.back().counter, "' is not just one loop");
    return concat("the loop over '", nest[depth].counter,
                  nest[depth].isRectangular ? "' is not parallel: " : "' is uneven: ",
                  freedoms[depth].obstacle);
  }

  /// `free` loops must be parallel for it.
  void add(const Shape &shape, size_t free) {
    Variant &variant = loop.variants.emplace_back(Variant{shape});
    for (const Freedom &freedom : std::span(freedoms).first(free))
      llvm::append_range(variant.conditions, freedom.conditions);
  }

  void reject(const std::string &variant, const std::string &reason) {
    if (llvm::none_of(loop.rejections,
                      [&](const Rejection &each) { return each.variant == variant; }))
      loop.rejections.push_back({variant, reason});
  }

  void addSimd(Shape shape, size_t free) {
    shape.isSimd = true;
    // Lanes would share what each thread has one of.
    bool hasCopies =
        llvm::any_of(loop.sharing, [](auto &clause) { return clause.starts_with("firstprivate"); });
    if (!loop.source.isSimd && hasCopies)
      reject("simd", "its iterations may pass values on through a 'firstprivate' variable");
    else if (!loop.source.isSimd && ir::contains<ir::Atomic>(region.body))
      reject("simd", "it has an atomic construct");
    else if (loop.source.hasInnerDirective)
      reject("simd", "it has a directive inside");
    else
      add(shape, free);
  }

  /// The outer of the two must be parallel, so that no dependence crosses its iterations. The
  /// outermost loop must stay so.
  void addInterchange(size_t depth, size_t free) {
    std::string name =
        concat("interchange of '", nest[depth].counter, "' and '", nest[depth + 1].counter, "'");
    Shape shape{.interchange = depth};
    size_t needed = std::max<size_t>(depth, 1);
    if (needed >= free)
      return reject(name, whyNotFree(free));
    if (!itemsOf(loop.source, "lastprivate").empty())
      return reject(name, "the directive has a 'lastprivate' clause");
    if (!nest[depth + 1].isRectangular || !nest[depth + 1].obstacle.empty() ||
        !reshape(loop, shape))
      return reject(name, concat("the bounds or exits of the loop over '", nest[depth + 1].counter,
                                 "' are in the way"));
    add(shape, needed + 1);
    if (depth == 0)
      add({.collapse = 2, .interchange = depth}, 2);
  }

  Loop &loop;
  const ir::Region &region = loop.offload.data.region;
  const std::vector<frontend::SurveyedLoop::Level> &nest = loop.source.nest;
  std::vector<Freedom> freedoms;
};

} // namespace

void findShapes(Loop &loop) { ShapeFinder(loop).run(); }

std::optional<ir::Region> reshape(const Loop &loop, const Shape &shape) {
  ir::Region region = loop.offload.data.region;
  if (shape.interchange && !polyhedral::interchange(region, *shape.interchange))
    return std::nullopt;
  ir::walk(region.body, [&](ir::Stmt &stmt) {
    if (auto *workshare = stmt.as<ir::Workshare>(); workshare != nullptr && workshare->overThreads)
      workshare->threadChunk = shape.schedule == Shape::Schedule::Cyclic ? ir::int64(2) : nullptr;
  });
  return region;
}

} // namespace aclang::advisor
