#include "driver/Workload.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "polyhedral/model/Accesses.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/Support/SaveAndRestore.h>

namespace aclang::driver {
namespace {

using namespace ir;
using costmodel::Quantity;
using Counts = costmodel::Quantities<int64_t>;

/// For a loop whose bounds depend on data.
constexpr int64_t guessedTrips = 16;
constexpr int64_t guessedWidth = 4096;

class Counter {
public:
  Counter(const Region &region, std::optional<int64_t> collapse)
      : region(region), collapse(collapse) {
    total.values.fill(int64(0));
  }

  void count(const Block &block, const Expr &executions) {
    Counts own;
    std::vector<Expr> places;
    Substitution temporaries;
    for (const Stmt &stmt : block) {
      countStatement(stmt, own);
      countChain(stmt, temporaries, own);
      auto note = [&](const Expr &place) {
        if (!place->variable &&
            llvm::none_of(places, [&](auto &each) { return same(each, place); }))
          places.push_back(place);
      };
      forEachLoad(stmt, note);
      llvm::for_each(targetsOf(stmt), note);
      descend(stmt, executions);
    }
    std::erase_if(places, [](const Expr &place) { return !basePointer(place); });
    countAccesses(places, own);
    for (const Expr &place : places)
      countClashes(place, executions);
    for (auto [sum, each] : llvm::zip(total.values, own.values))
      sum = add(sum, times(executions, each));
  }

  costmodel::Quantities<Expr> total;
  Expr forks = int64(0);

private:
  /// Null unless the arguments give it, for outer counters in the middle of their ranges.
  Expr known(const Expr &expr) const {
    Expr value = substitute(expr, middles);
    bool isUnknown = !isPlanExpr(value) || anyOf(value, [&](const Expr &node) {
      return !node->type.isIntegral() || node->isPlanQuery() || node->isTeamQuery() ||
             (node->variable && (node->variable->storage != Storage::Automatic ||
                                 !llvm::is_contained(region.parameters, node->variable)));
    });
    return isUnknown ? nullptr : value;
  }

  Expr tripsOf(const For &loop) {
    Expr trips = known(tripCount(loop));
    if (Expr begin = known(loop.begin); trips && begin)
      middles[loop.counter] = cast(loop.counter->type, add(toInt64(begin), div(trips, int64(2))));
    if (sharedDepth > 0 && !loops.empty() && loops.front() != nullptr &&
        mentions(tripCount(loop), loops.front()->counter))
      total[Quantity::IsUneven] = int64(1);
    return trips ? trips : int64(loops.empty() && sharedDepth > 0 ? guessedWidth : guessedTrips);
  }

  /// The serial loops around it are no part of its shape.
  void countShared(const Workshare &workshare, const Expr &executions) {
    llvm::SaveAndRestore serial(loops, {});
    llvm::SaveAndRestore depth(sharedDepth, collapse.value_or(workshare.depth));
    total[Quantity::Collapse] = int64(sharedDepth);
    forks = add(forks, executions);
    width = int64(1);
    count(workshare.body, executions);
  }

  void descend(const Stmt &stmt, const Expr &executions) {
    if (!reductionsOf(stmt).empty())
      total[Quantity::HasReduction] = int64(1);
    if (const auto *workshare = stmt.as<Workshare>();
        workshare != nullptr && workshare->overThreads)
      return countShared(*workshare, executions);
    if (!stmt.is<For, While>())
      return forEachBlock(stmt, [&](const Block &inner) { count(inner, executions); });

    Expr trips = stmt.is<For>() ? tripsOf(*stmt.as<For>()) : int64(guessedTrips);
    Expr iterations = mul(executions, trips);
    loops.push_back(stmt.as<For>());
    if (sharedDepth > 0)
      total[Quantity::Depth] = maximum(total[Quantity::Depth], int64(std::ssize(loops)));
    if (loops.size() == 1 && sharedDepth > 0)
      total[Quantity::Width] = maximum(total[Quantity::Width], trips);
    if (std::ssize(loops) <= sharedDepth)
      total[Quantity::SharedWidth] =
          maximum(total[Quantity::SharedWidth], width = mul(width, trips));
    bool isInnermost = true;
    forEachBlock(stmt, [&](const Block &inner) {
      isInnermost &= !contains<For, While>(inner);
      count(inner, iterations);
    });
    loops.pop_back();
    if (!isInnermost)
      return;
    total[Quantity::Iterations] = add(total[Quantity::Iterations], iterations);
    total[Quantity::LoopStarts] = add(total[Quantity::LoopStarts], executions);
  }

  static Quantity kindOf(const Expr &operation) {
    bool divides = operation->is(Op::Div) || operation->is(Op::Rem);
    if (operation->is(Op::Select) || operation->is(Op::And) || operation->is(Op::Or))
      return Quantity::Branches;
    if (!operation->operands.front()->type.isFloat())
      return divides && !operation->operands[1]->is(Op::Int) ? Quantity::IntegerDivisions
                                                             : Quantity::IntegerOperations;
    if (divides || operation->name == "sqrt")
      return Quantity::Divisions;
    bool isInstruction = operation->name.starts_with('f') && operation->name != "fmod";
    return operation->is(Op::Math) && !isInstruction ? Quantity::Functions
                                                     : Quantity::FloatOperations;
  }

  /// Subscripts cost little beside their accesses.
  static void countOperations(const Expr &expr, Counts &own) {
    if (expr->isPlace() || expr->operands.empty())
      return;
    own[kindOf(expr)] += expr->is(Op::Cast) || expr->is(Op::AddressOf) ? 0 : 1;
    for (const Expr &operand : expr->operands)
      countOperations(operand, own);
  }

  static void countStatement(const Stmt &stmt, Counts &own) {
    if (!stmt.is<Assign, Decl, If, Atomic, Critical>())
      return;
    forEachExpr(stmt, [&](const Expr &expr) { countOperations(expr, own); });
    own[Quantity::Branches] += stmt.is<If>() ? 1 : 0;
    own[Quantity::Atomics] += stmt.is<Atomic, Critical>() ? 1 : 0;
    const auto *assign = stmt.as<Assign>();
    if (assign == nullptr)
      return;
    ++own[Quantity::Statements];
    own[Quantity::Stores] += assign->target->variable ? 0 : 1;
  }

  /// Divisions, and then all operations.
  using Chain = std::pair<int64_t, int64_t>;

  static std::optional<Chain> chainFrom(const Expr &start, const Expr &value) {
    if (value->isPlace() || value->operands.empty())
      return isSamePlace(value, start) ? std::optional(Chain()) : std::nullopt;
    std::optional<Chain> longest;
    for (const Expr &operand : value->operands)
      longest = std::max(longest, chainFrom(start, operand));
    if (!longest)
      return longest;
    return Chain(longest->first + (kindOf(value) == Quantity::Divisions ? 1 : 0),
                 longest->second + 1);
  }

  /// Chains run side by side, so the longest counts.
  void countChain(const Stmt &stmt, Substitution &temporaries, Counts &own) const {
    // Each could double the size of the next.
    constexpr size_t mostTemporaries = 6;
    if (const auto *decl = stmt.as<Decl>(); decl != nullptr && decl->init &&
                                            decl->variable->type.isFloat() &&
                                            temporaries.size() < mostTemporaries)
      temporaries[decl->variable] = substitute(decl->init, temporaries);
    const auto *assign = stmt.as<Assign>();
    const For *loop = loops.empty() ? nullptr : loops.back();
    if (assign == nullptr || loop == nullptr || !assign->target->type.isFloat())
      return;
    const Expr &target = assign->target;
    if (target->variable && effectsOf(loop->body).declared.contains(target->variable))
      return;
    Expr earlier = substitute(target, {{loop->counter, plus(use(loop->counter), -1)}});
    auto longest = std::tie(own[Quantity::ChainedDivisions], own[Quantity::ChainedOperations]);
    longest =
        std::max(Chain(std::get<0>(longest), std::get<1>(longest)),
                 chainFrom(earlier, substitute(assign->value, temporaries)).value_or(Chain()));
  }

  static polyhedral::Polynomial offsetOf(const Expr &place, polyhedral::PolynomialReader &reader) {
    Expr base = basePointer(place);
    return reader.byteOffset(place) +
           (base && base->is(Op::AddressOf) ? offsetOf(base->operands[0], reader) : 0);
  }

  static Expr arrayOf(const Expr &place) {
    Expr base = basePointer(place);
    if (base && base->is(Op::AddressOf))
      return arrayOf(base->operands[0]);
    return base ? base : use(owningVariable(place));
  }

  static bool isSamePlace(const Expr &a, const Expr &b) {
    if (!a->isPlace() || a->variable || b->variable || (!basePointer(a) && !owningVariable(a)))
      return same(a, b);
    polyhedral::Atoms atoms;
    polyhedral::PolynomialReader reader(atoms);
    return a->type == b->type && same(arrayOf(a), arrayOf(b)) &&
           offsetOf(a, reader) == offsetOf(b, reader);
  }

  static Quantity strideOf(const Expr &place, const For *loop) {
    if (loop == nullptr)
      return Quantity::Indirect;
    polyhedral::Atoms atoms;
    polyhedral::PolynomialReader reader(atoms);
    polyhedral::Polynomial offset = offsetOf(place, reader);
    polyhedral::Atom counter = atoms.intern(use(loop->counter));
    Effects effects = effectsOf(loop->body);
    if (offset.uses([&](polyhedral::Atom atom) {
          return atom != counter &&
                 (mentions(atoms[atom], loop->counter) || !effects.leavesAlone(atoms[atom]));
        }))
      return Quantity::Indirect;
    polyhedral::Polynomial stride = offset.coefficientOf(counter);
    if (stride.isZero())
      return Quantity::Fixed;
    return stride.isConstant() && stride.content() <= static_cast<int64_t>(place->type.size())
               ? Quantity::Contiguous
               : Quantity::Strided;
  }

  void countClashes(const Expr &place, const Expr &executions) {
    constexpr int64_t clashingBytes = 1024;
    if (loops.empty() || strideOf(place, loops.back()) != Quantity::Strided)
      return;
    polyhedral::Atoms atoms;
    polyhedral::PolynomialReader reader(atoms);
    polyhedral::Polynomial offset = offsetOf(place, reader);
    Expr stride = offset.coefficientOf(atoms.intern(use(loops.back()->counter)))
                      .toExpr([&](polyhedral::Atom atom) { return toInt64(atoms[atom]); });
    if (Expr bytes = known(stride)) {
      Expr clashes = eq(rem(bytes, int64(clashingBytes)), int64(0));
      Expr &sum = total[Quantity::Clashing];
      sum = add(sum, mul(executions, select(clashes, int64(1), int64(0))));
    }
  }

  void countAccesses(const std::vector<Expr> &places, Counts &own) const {
    std::vector<Expr> streams;
    for (const Expr &place : loops.empty() ? std::vector<Expr>() : places) {
      Quantity stride = strideOf(place, loops.back());
      ++own[stride];
      if (stride == Quantity::Fixed)
        continue;
      own[Quantity::AccessedBytes] += static_cast<int64_t>(place->type.size());
      if (llvm::none_of(streams, [&](const Expr &each) { return same(each, arrayOf(place)); }))
        streams.push_back(arrayOf(place));
    }
    own[Quantity::Streams] = std::ssize(streams);
    own[Quantity::StridedAnyway] = own[Quantity::Strided];
    for (const For *loop : loops)
      own[Quantity::StridedAnyway] =
          std::min<int64_t>(own[Quantity::StridedAnyway], llvm::count_if(places, [&](auto &place) {
                              return strideOf(place, loop) >= Quantity::Strided;
                            }));
  }

  const Region &region;
  std::optional<int64_t> collapse;
  Substitution middles;
  /// Outermost first. A `while` is null.
  std::vector<const For *> loops;
  /// Zero outside workshares.
  int64_t sharedDepth = 0;
  Expr width;
};

} // namespace

Work countWork(Region region, std::optional<int64_t> collapse) {
  polyhedral::forwardAddresses(region.body);
  Counter counter(region, collapse);
  counter.count(region.body, int64(1));
  return {counter.total, counter.forks};
}

} // namespace aclang::driver
