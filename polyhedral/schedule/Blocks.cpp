#include "polyhedral/schedule/Blocks.h"

#include "ir/Build.h"
#include "polyhedral/schedule/Group.h"
#include "polyhedral/schedule/SavedOperands.h"

#include <algorithm>
#include <set>
#include <span>
#include <utility>

namespace aclang::polyhedral {
namespace {

constexpr size_t mostCutLoops = 2;
constexpr size_t mostPieces = 32;

/// The counters that bound each other, or that index one dimension of a written array.
std::set<Atom> countersTiedTo(Atom counter, const Scop &scop) {
  std::map<std::pair<std::string, size_t>, std::set<Atom>> ties;
  auto add = [&](const std::string &name, size_t number, const Polynomial &polynomial) {
    for (const Loop &loop : scop.loops)
      if (!polynomial.coefficientOf(loop.atom).isZero())
        ties[{name, number}].insert(loop.atom);
  };
  for (const Loop &loop : scop.loops) {
    add("", loop.atom, Polynomial::of(loop.atom));
    for (const auto *bounds : {&loop.lower, &loop.upper})
      for (const Polynomial &bound : *bounds)
        add("", loop.atom, bound);
  }
  for (const Statement &statement : scop.statements)
    for (const Access &access : statement.accesses)
      for (size_t d = 0; d < access.subscripts.size(); ++d)
        add(access.array, d, access.subscripts[d]);

  std::set<Atom> tied = {counter};
  for (size_t known = 0; known != tied.size();) {
    known = tied.size();
    for (const auto &[name, atoms] : ties)
      if (std::ranges::any_of(atoms, [&](Atom atom) { return tied.contains(atom); }))
        tied.insert(atoms.begin(), atoms.end());
  }
  return tied;
}

/// Finds for each statement the depth of a loop, such that no dependence goes back along them.
class StepSearch {
public:
  explicit StepSearch(const Part &part) : part(part), scop(part.scop) {}

  bool choose(size_t statement, size_t depth) {
    if (attemptsLeft-- <= 0 || !keepsLocalsWhole(statement, depth))
      return false;
    depths[statement] = depth;
    bool fits = std::ranges::all_of(depths, [&](const auto &chosen) {
      return part.model.keepsOrder(statement, depth, chosen.first, chosen.second);
    });
    if (fits && chooseNext())
      return true;
    depths.erase(statement);
    return false;
  }

  std::map<size_t, size_t> depths;

private:
  bool chooseNext() {
    for (size_t statement : part.all())
      if (!depths.contains(statement)) {
        for (size_t depth = scop.statements[statement].loops.size(); depth-- > 0;)
          if (choose(statement, depth))
            return true;
        return false;
      }
    return true;
  }

  /// A local lives in one kernel, and so in one block.
  bool keepsLocalsWhole(size_t statement, size_t depth) const {
    return std::ranges::all_of(scop.locals, [&](const Scop::Local &local) {
      return !scop.statements[statement].uses(local.variable) ||
             (depth < local.depth &&
              std::ranges::all_of(
                  depths,
                  [&](const auto &chosen) {
                    return !scop.statements[chosen.first].uses(local.variable) ||
                           chosen.second == depth;
                  }));
    });
  }

  const Part &part;
  const Scop &scop;
  int attemptsLeft = 300;
};

class Cutter {
public:
  Cutter(const Part &part, const ir::Var &first, int64_t size)
      : scop(part.scop), model(part.context, scop), begin(scop.addParameter(first)),
        end(begin + size) {
    scop.statements.clear();
  }

  /// `cuts` are the depths of the loops that are still to be cut.
  void add(Statement piece, std::span<const size_t> cuts, bool isBulk) {
    if (cuts.empty())
      return finish(std::move(piece), isBulk);
    for (Place place : {Place::Before, Place::Inside, Place::Behind})
      add(narrowed(piece, cuts.front(), place), cuts.subspan(1), isBulk && place != Place::Inside);
  }

  enum class Place : uint8_t { Before, Inside, Behind };

  Statement narrowed(Statement piece, size_t depth, Place place) {
    unshareLoops(scop, piece);
    Loop &loop = scop.loops[piece.loops[depth]];
    if (place != Place::Before)
      loop.lower.insert(loop.lower.begin(), place == Place::Inside ? begin : end);
    if (place != Place::Behind)
      loop.upper.insert(loop.upper.begin(), place == Place::Inside ? end : begin);
    return piece;
  }

  Scop scop;
  std::vector<bool> areBulk;

private:
  void finish(Statement piece, bool isBulk) {
    size_t number = scop.statements.size();
    scop.statements.push_back(std::move(piece));
    isl::set instances = model.instances(number);
    if (instances.is_empty())
      return scop.statements.pop_back();
    areBulk.push_back(isBulk);
    std::vector<Condition> conditions = std::exchange(scop.statements[number].conditions, {});
    if (!model.instances(number).is_subset(instances))
      scop.statements[number].conditions = std::move(conditions);
    // A sum that no longer meets the diagonal runs over a box.
    for (size_t loop : scop.statements[number].loops)
      for (auto *bounds : {&scop.loops[loop].lower, &scop.loops[loop].upper})
        for (size_t i = bounds->size(); i-- > 0 && bounds->size() > 1;) {
          std::vector<Polynomial> all = *bounds;
          bounds->erase(bounds->begin() + static_cast<ptrdiff_t>(i));
          if (!model.instances(number).is_subset(instances))
            *bounds = std::move(all);
        }
  }

  Model model;
  Polynomial begin;
  Polynomial end;
};

} // namespace

std::optional<Blocks> cutIntoBlocks(const Part &part, size_t stepLoop, int64_t size,
                                    bool savesOperands) {
  const Scop &scop = part.scop;
  const std::vector<size_t> &deepest = scop.statements[part.deepest()].loops;
  std::set<Atom> tied = countersTiedTo(scop.loops[stepLoop].atom, scop);
  auto isTied = [&](size_t loop) { return tied.contains(scop.loops[loop].atom); };
  StepSearch search(part);
  if (std::ranges::count_if(deepest, isTied) < 2 ||
      !search.choose(part.deepest(), std::ranges::find(deepest, stepLoop) - deepest.begin()))
    return std::nullopt;

  Blocks blocks{ir::makeVariable(scop.loops[stepLoop].counter->name + "_block", ir::Type::int64()),
                size};
  Cutter cutter(part, blocks.first, size);
  std::vector<size_t> stepOfPiece;
  for (auto [number, step] : search.depths) {
    const Statement &statement = scop.statements[number];
    blocks.steps.push_back(Polynomial::of(scop.loops[statement.loops[step]].atom));
    std::vector<size_t> cuts;
    for (size_t depth = 0; depth < statement.loops.size(); ++depth)
      if (depth != step && isTied(statement.loops[depth]))
        cuts.push_back(depth);
    if (cuts.size() > mostCutLoops)
      return std::nullopt;
    cutter.add(cutter.narrowed(statement, step, Cutter::Place::Inside), cuts,
               statement.loops.size() == deepest.size());
    stepOfPiece.resize(cutter.areBulk.size(), step);
  }
  if (cutter.areBulk.empty() || cutter.areBulk.size() > mostPieces)
    return std::nullopt;

  if (savesOperands) {
    OperandSaver saver(part.context, scop, cutter.scop, cutter.scop.addParameter(blocks.first),
                       size, blocks.setup);
    for (size_t piece = stepOfPiece.size(); piece-- > 0;)
      cutter.areBulk.insert(cutter.areBulk.begin() + static_cast<ptrdiff_t>(piece),
                            saver.save(piece, stepOfPiece[piece]), false);
    if (cutter.areBulk.size() == stepOfPiece.size() || cutter.areBulk.size() > mostPieces)
      return std::nullopt;
  }

  // Pieces that need not take turns get separate loops, so that each has its own dependences.
  Part together(part.context, std::move(cutter.scop));
  Scop apart = together.scop;
  apart.statements.clear();
  size_t places = together.scop.statements.back().position.front() + 1;
  size_t offset = 0;
  for (const std::vector<size_t> &set : indivisibleSets(together.model)) {
    for (size_t piece : set) {
      if (cutter.areBulk[piece])
        blocks.bulk.push_back(apart.statements.size());
      apart.statements.emplace_back(together.scop.statements[piece]).position.front() += offset;
    }
    offset += places;
  }
  blocks.pieces = makePart(part.context, std::move(apart));
  return blocks;
}

} // namespace aclang::polyhedral
