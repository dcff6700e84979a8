#include "ir/passes/SplitAggregates.h"

#include "ir/Build.h"
#include "ir/Loops.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"
#include "ir/analysis/Slices.h"

#include <utility>

namespace aclang::ir {
namespace {

constexpr uint64_t largestAggregate = 512;
constexpr size_t mostPieces = 64;

int64_t sizeOf(const Type &type) { return static_cast<int64_t>(type.size()); }
bool isAggregate(const Type &type) { return type.isRecord() || type.isArray(); }
bool areAlike(const Type &a, const Type &b) { return a == b || (a.isPointer() && b.isPointer()); }

/// The scalar at an offset in a place, as a field or an element if it is one.
Expr partOf(const Expr &place, int64_t offset, const Type &type) {
  const Type &whole = place->type;
  if (offset == 0 && areAlike(whole, type))
    return place;
  if (whole.isArray()) {
    int64_t size = sizeOf(whole.element());
    return partOf(index(place, int64(offset / size)), offset % size, type);
  }
  if (whole.isRecord() && !whole.record().isUnion)
    for (size_t i = 0; i < whole.record().fields.size(); ++i) {
      const Field &field = whole.record().fields[i];
      int64_t inside = offset - static_cast<int64_t>(field.offset);
      if (inside >= 0 && inside + sizeOf(type) <= sizeOf(field.type))
        return partOf(member(place, i), inside, type);
    }
  Expr bytes = cast(Type::pointer(Type::byte()), addressOf(place));
  return deref(cast(Type::pointer(type), ir::advance(bytes, int64(offset))));
}

std::string nameOfPart(const Expr &place) {
  if (place->variable)
    return place->variable->name;
  if (place->is(Op::Member))
    return concat(nameOfPart(place->operands[0]), "_",
                  place->operands[0]->type.record().fields[place->integer].name);
  return nameOfPart(place->operands[0]);
}

/// The scalars into which one variable falls.
struct Pieces {
  /// By offset.
  std::map<int64_t, Type> types;
  std::map<int64_t, Var> variables;
  bool isHopeless = false;

  bool overlaps(int64_t offset, int64_t size) const {
    auto after = types.lower_bound(offset + size);
    return after != types.begin() &&
           std::prev(after)->first + sizeOf(std::prev(after)->second) > offset;
  }

  /// Returns whether it is new.
  bool add(int64_t offset, const Type &type) {
    if (auto found = types.find(offset); found != types.end() && areAlike(found->second, type))
      return false;
    isHopeless |= overlaps(offset, sizeOf(type)) || types.size() == mostPieces;
    return !isHopeless && types.emplace(offset, type).second;
  }

  /// Gives every byte of an object a piece: bit-fields and base classes live in its padding.
  void cover(int64_t offset, const Type &type) {
    if (type.isScalar() && !overlaps(offset, sizeOf(type)))
      add(offset, type);
    for (int64_t i = 0; type.isArray() && i < static_cast<int64_t>(type.length()); ++i)
      cover(offset + i * sizeOf(type.element()), type.element());
    if (type.isRecord() && !type.record().isUnion)
      for (const Field &field : type.record().fields)
        cover(offset + static_cast<int64_t>(field.offset), field.type);
    for (int64_t size = type.alignment() >= 4 ? 4 : 1; size > 0; size /= 2)
      for (int64_t at = 0; at + size <= sizeOf(type); at += size)
        if (!overlaps(offset + at, size))
          add(offset + at, Type::integer(8 * size, false));
  }
};

struct Copy {
  Expr target;
  Expr source;
};

std::optional<Copy> copyIn(const Stmt &stmt) {
  Copy copy;
  if (const auto *decl = stmt.as<Decl>())
    copy = {use(decl->variable), decl->init};
  if (const auto *assign = stmt.as<Assign>())
    copy = {assign->target, assign->value};
  if (copy.source && copy.source->isPlace() && isAggregate(copy.source->type))
    return copy;
  return std::nullopt;
}

class Splitter {
public:
  explicit Splitter(Block &body) : body(body) {}

  bool run() {
    walk(body, [&](Stmt &stmt) {
      if (const auto *decl = stmt.as<Decl>())
        if (const Type &type = decl->variable->type;
            isAggregate(type) && type.size() <= largestAggregate)
          split[decl->variable].isHopeless = decl->init && !decl->init->isPlace();
    });
    if (split.empty())
      return false;
    walk(body, [&](Stmt &stmt) { noteUses(stmt); });
    do
      followCopies();
    while (std::erase_if(split, [](const auto &entry) { return entry.second.isHopeless; }) > 0);
    if (split.empty())
      return false;
    for (auto &[variable, pieces] : split)
      for (const auto &[offset, type] : pieces.types)
        pieces.variables[offset] =
            makeVariable(nameOfPart(partOf(use(variable), offset, type)), type);
    expandEach(body, [&](Stmt stmt, Block &out) { replace(std::move(stmt), out); });
    return true;
  }

private:
  struct Located {
    Pieces *pieces = nullptr;
    int64_t offset = 0;
  };

  Located locate(const Expr &place) {
    std::optional<Slice> slice = sliceOf(place);
    auto found = slice ? split.find(slice->owner) : split.end();
    if (!slice || found == split.end())
      return {};
    found->second.isHopeless |=
        slice->offset < 0 || slice->offset + sizeOf(place->type) > sizeOf(slice->owner->type);
    return {&found->second, slice->offset};
  }

  void giveUpOn(const Expr &place) {
    if (Located at = locate(place); at.pieces != nullptr)
      at.pieces->isHopeless = true;
  }

  void noteUses(const Expr &expr) {
    if (expr->is(Op::AddressOf))
      giveUpOn(expr->operands[0]);
    if (Located at = locate(expr); at.pieces == nullptr)
      for (const Expr &operand : expr->operands)
        noteUses(operand);
    else if (expr->type.isScalar())
      at.pieces->add(at.offset, expr->type);
    else
      at.pieces->isHopeless = true;
  }

  void noteUses(const Stmt &stmt) {
    if (std::optional<Copy> copy = copyIn(stmt)) {
      copies.push_back(*copy);
      for (const Expr &side : {copy->target, copy->source})
        if (locate(side).pieces == nullptr)
          noteUses(side);
      return;
    }
    forEachExpr(stmt, [&](const Expr &expr) { noteUses(expr); });
    if (!stmt.is<Assign>())
      for (const Expr &target : targetsOf(stmt))
        giveUpOn(target);
    if (stmt.is<Fork, Workshare>())
      for (const Var &variable : effectsOf(stmt).free())
        crossesLaunches.insert(variable);
  }

  /// The pieces that a copy of `size` bytes takes along, by their offset in the copy.
  static std::map<int64_t, Type> piecesIn(const Located &at, int64_t size) {
    std::map<int64_t, Type> inside;
    for (const auto &[offset, type] : at.pieces->types) {
      int64_t begin = offset - at.offset;
      int64_t end = begin + sizeOf(type);
      if (begin >= 0 && end <= size)
        inside.emplace(begin, type);
      else
        at.pieces->isHopeless |= end > 0 && begin < size;
    }
    return inside;
  }

  /// Gives both sides of each copy the same pieces.
  void spreadPieces() {
    for (bool changed = true; std::exchange(changed, false);)
      for (const Copy &copy : copies) {
        Located a = locate(copy.target);
        Located b = locate(copy.source);
        for (auto [from, to] : {std::pair{a, b}, std::pair{b, a}})
          if (from.pieces != nullptr && !from.pieces->isHopeless)
            for (const auto &[offset, type] : piecesIn(from, sizeOf(copy.source->type)))
              changed |= to.pieces != nullptr && to.pieces->add(to.offset + offset, type);
      }
  }

  void followCopies() {
    spreadPieces();
    for (const Copy &copy : copies) {
      Located target = locate(copy.target);
      Located source = locate(copy.source);
      if (source.pieces != nullptr && target.pieces == nullptr) {
        source.pieces->cover(source.offset, copy.source->type);
        spreadPieces();
      }
      // Each of its pieces would need device memory of its own.
      if (target.pieces != nullptr && source.pieces == nullptr)
        target.pieces->isHopeless |= crossesLaunches.contains(owningVariable(copy.target));
    }
  }

  Expr pieceFor(const Expr &place) {
    Located at = locate(place);
    return at.pieces != nullptr ? use(at.pieces->variables.at(at.offset)) : nullptr;
  }

  Expr replace(const Expr &expr) {
    return rewrite(expr, [&](const Expr &node) -> Expr {
      Expr piece = pieceFor(node);
      return piece ? cast(node->type, piece) : nullptr;
    });
  }

  void replace(Copy copy, const Location &location, Block &out) {
    Located at = locate(copy.target).pieces != nullptr ? locate(copy.target) : locate(copy.source);
    // The pieces that move first must not change where the others come from or go.
    for (Expr *side : {&copy.target, &copy.source}) {
      if (sliceOf(*side))
        continue;
      *side = replace(*side);
      if ((*side)->isPlace() && readsMemory(addressOf(*side)))
        *side = deref(let(out, "position", addressOf(*side)));
    }
    Block stores;
    for (const auto &[offset, type] : piecesIn(at, sizeOf(copy.source->type))) {
      Expr value = let(out, "copied", replace(partOf(copy.source, offset, type)));
      stores.emplace_back(assignment(partOf(copy.target, offset, type), value), location);
    }
    append(out, std::move(stores));
  }

  Assign assignment(const Expr &target, const Expr &value) {
    Expr piece = pieceFor(target);
    Expr place = piece ? piece : replace(target);
    return {place, cast(place->type, value)};
  }

  void replace(Stmt stmt, Block &out) {
    std::optional<Copy> copy = copyIn(stmt);
    bool isSplitCopy =
        copy && (locate(copy->target).pieces != nullptr || locate(copy->source).pieces != nullptr);
    if (const auto *decl = stmt.as<Decl>()) {
      if (auto found = split.find(decl->variable); found != split.end()) {
        for (const auto &[offset, piece] : found->second.variables)
          out.emplace_back(Decl{piece}, stmt.location);
        if (!copy)
          return;
      } else if (isSplitCopy) {
        out.emplace_back(Decl{decl->variable}, stmt.location);
      }
    }
    if (isSplitCopy)
      return replace(*copy, stmt.location, out);
    if (auto *assign = stmt.as<Assign>())
      *assign = assignment(assign->target, replace(assign->value));
    else
      forEachExpr(stmt, [&](Expr &expr) { expr = replace(expr); });
    out.push_back(std::move(stmt));
  }

  Block &body;
  std::map<Var, Pieces> split;
  std::vector<Copy> copies;
  VarSet crossesLaunches;
};

} // namespace

bool splitAggregates(Block &body) { return Splitter(body).run(); }

} // namespace aclang::ir
