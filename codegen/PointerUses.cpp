#include "codegen/PointerUses.h"

#include "ir/Build.h"
#include "ir/Link.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <algorithm>
#include <deque>
#include <numeric>
#include <set>
#include <utility>

namespace aclang::codegen {
using namespace ir;

namespace {

constexpr size_t longestChain = 4;
constexpr size_t mostOffsetsPerObject = 16;
constexpr size_t mostSources = 512;

/// `count` offsets that lie `stride` apart. With a count of zero they go on both ways.
struct Offsets {
  int64_t first = 0;
  int64_t stride = 0;
  int64_t count = 1;

  auto operator<=>(const Offsets &) const = default;

  Offsets operator+(const Offsets &other) const {
    Offsets sum{first + other.first, std::gcd(stride, other.stride), 0};
    if (sum.stride == 0)
      return {sum.first};
    if (count == 0 || other.count == 0)
      sum.first = (sum.first % sum.stride + sum.stride) % sum.stride;
    else
      sum.count = ((count - 1) * stride + (other.count - 1) * other.stride) / sum.stride + 1;
    return sum;
  }

  bool mayMeet(const Offsets &other) const {
    int64_t step = std::gcd(stride, other.stride);
    return step == 0 ? first == other.first : (first - other.first) % step == 0;
  }
};

struct Address {
  size_t object = 0;
  Offsets offsets;
  auto operator<=>(const Address &) const = default;
};
using Addresses = std::set<Address>;

/// A pointer in memory, as it was when the region started.
struct Source {
  size_t target = 0;
  std::string name;
};

struct Object {
  /// How many pointers lead from a parameter to it. Zero for the region's own variables.
  size_t distance = 0;
  std::map<Offsets, Addresses> stored;
  std::map<Offsets, Source> sources;
  bool isAccessed = false;
  bool isCompared = false;
  /// Its address is stored where it outlives the region.
  bool escapes = false;
};

/// Visits the pointers in a value of this type.
void forEachPointer(const Type &type, const Offsets &at, const std::string &name,
                    const std::function<void(const Offsets &, const std::string &)> &visit) {
  if (type.isPointer()) {
    visit(at, name);
  } else if (type.isArray() && type.containsPointer() && type.length() > 0) {
    Offsets elements{0, static_cast<int64_t>(type.element().size()),
                     static_cast<int64_t>(type.length())};
    forEachPointer(type.element(), at + elements, name, visit);
  } else if (type.isRecord()) {
    for (const Field &field : type.record().fields)
      forEachPointer(field.type, at + Offsets{static_cast<int64_t>(field.offset)}, field.name,
                     visit);
  }
}

/// The last member on the way to a place, if there is one.
std::string memberNameOf(Expr place) {
  while (place->is(Op::Index) && place->operands[0]->type.isArray())
    place = Expr(place->operands[0]);
  return place->is(Op::Member) ? place->operands[0]->type.record().fields[place->integer].name : "";
}

/// `p = p + 1` may run any number of times.
Expr withAnyStep(const Assign &assignment) {
  if (!assignment.target->type.isPointer())
    return assignment.value;
  return rewrite(assignment.value, [&](const Expr &expr) -> Expr {
    if (!expr->is(Op::AddressOf) || !expr->operands[0]->is(Op::Index) ||
        !same(expr->operands[0]->operands[0], assignment.target))
      return nullptr;
    return addressOf(index(assignment.target, use(makeVariable("steps", Type::int64()))));
  });
}

class PointerTracer {
public:
  PointerTracer(const Region &region, Functions called) : functions(std::move(called)) {
    for (const Var &parameter : region.parameters) {
      roots.push_back(newObject(1));
      if (parameter->type.isPointer())
        objects[objectOf(parameter)].stored[{}] = {{roots.back()}};
    }
    for (const auto &[name, function] : functions)
      results[name] = newObject(0);
    while (std::exchange(hasGrown, false)) {
      trace(region.body, 0);
      for (const auto &[name, function] : functions)
        trace(function.body, results[name]);
    }
  }

  std::vector<std::vector<image::PointerUse>> uses() const {
    std::vector<std::vector<image::PointerUse>> all;
    all.reserve(roots.size());
    for (size_t root : roots)
      all.push_back(usesIn(objects[root]));
    return all;
  }

private:
  size_t newObject(size_t distance) {
    objects.push_back({distance});
    hasGrown = true;
    return objects.size() - 1;
  }

  size_t objectOf(const Var &variable) {
    auto [entry, isNew] = variables.try_emplace(variable.get());
    if (isNew)
      entry->second = newObject(0);
    return entry->second;
  }

  Addresses addressesOf(const Expr &place) {
    if (place->variable)
      return {{objectOf(place->variable)}};
    if (!place->isPlace())
      return {};
    const Expr &whole = place->operands[0];
    Offsets shift;
    if (place->is(Op::Member)) {
      shift.first = static_cast<int64_t>(whole->type.record().fields[place->integer].offset);
    } else if (place->is(Op::Index)) {
      auto size = static_cast<int64_t>(place->type.size());
      std::optional<int64_t> index = constantOf(place->operands[1]);
      auto length = static_cast<int64_t>(whole->type.isArray() ? whole->type.length() : 0);
      constexpr int64_t farthest = int64_t{1} << 24;
      shift = index && *index > -farthest && *index < farthest ? Offsets{*index * size}
                                                               : Offsets{0, size, length};
    }
    Addresses result;
    for (const Address &base :
         place->is(Op::Index) && whole->type.isPointer() ? valuesOf(whole) : addressesOf(whole))
      result.insert({base.object, base.offsets + shift});
    return result;
  }

  /// Where the pointer may lead that lies at this offset in the value.
  Addresses valuesOf(const Expr &value, const Offsets &at = {}, const std::string &name = "") {
    if (value->is(Op::AddressOf))
      return addressesOf(value->operands[0]);
    Addresses result;
    if (value->isPlace()) {
      for (const Address &place : addressesOf(value))
        result.merge(
            load({place.object, place.offsets + at}, name.empty() ? memberNameOf(value) : name));
    } else {
      for (const Expr &operand : value->operands)
        if (operand->type.containsPointer())
          result.merge(valuesOf(operand, at, name));
    }
    return result;
  }

  Addresses load(const Address &address, const std::string &name) {
    Object &object = objects[address.object];
    Addresses result;
    for (const auto &[offsets, values] : object.stored)
      if (offsets.mayMeet(address.offsets))
        result.insert(values.begin(), values.end());
    if (object.distance == 0 || object.distance > longestChain)
      return result;
    if (!object.sources.contains(address.offsets) && sourceCount++ < mostSources)
      object.sources[address.offsets] = {newObject(object.distance + 1), name};
    if (auto source = object.sources.find(address.offsets); source != object.sources.end())
      result.insert({source->second.target});
    return result;
  }

  void store(const Address &address, const Addresses &values) {
    Object &object = objects[address.object];
    Addresses &held = object.stored[address.offsets];
    for (Address value : values) {
      objects[value.object].escapes |= object.distance > 0;
      // A pointer that steps by way of other variables would have no end of offsets.
      if (!held.contains(value) &&
          std::cmp_greater_equal(std::ranges::count(held, value.object, &Address::object),
                                 mostOffsetsPerObject))
        value.offsets = {0, sizeof(void *), 0};
      hasGrown |= held.insert(value).second;
    }
  }

  void assign(const Addresses &places, const Expr &value) {
    if (value)
      forEachPointer(value->type, {}, "", [&](const Offsets &at, const std::string &name) {
        Addresses values = valuesOf(value, at, name);
        for (const Address &place : places)
          store({place.object, place.offsets + at}, values);
      });
  }

  void traceCall(const Call &call) {
    auto callee = functions.find(call.callee);
    if (callee == functions.end())
      return;
    const Function &function = callee->second;
    for (size_t i = 0; i < std::min(call.arguments.size(), function.parameters.size()); ++i)
      assign({{objectOf(function.parameters[i])}}, call.arguments[i]);
    if (call.result)
      forEachPointer(function.result, {}, "", [&](const Offsets &at, const std::string &) {
        Addresses values = load({results[call.callee], at}, "");
        for (const Address &place : addressesOf(call.result))
          store({place.object, place.offsets + at}, values);
      });
  }

  void trace(const Block &body, size_t result) {
    auto noteAccess = [&](const Expr &place) {
      for (const Address &address : addressesOf(place))
        objects[address.object].isAccessed = true;
    };
    walk(body, [&](const Stmt &stmt) {
      forEachLoad(stmt, noteAccess);
      std::ranges::for_each(targetsOf(stmt), noteAccess);
      if (const auto *decl = stmt.as<Decl>())
        assign({{objectOf(decl->variable)}}, decl->init);
      else if (const auto *assignment = stmt.as<Assign>())
        assign(addressesOf(assignment->target), withAnyStep(*assignment));
      else if (const auto *end = stmt.as<Return>())
        assign({{result}}, end->value);
      else if (const auto *call = stmt.as<Call>())
        traceCall(*call);
      else if (const auto *scratch = stmt.as<Allocate>())
        store({objectOf(scratch->pointer)}, {{scratchOf(scratch->pointer)}});
    });
    walkExprs(body, [&](const Expr &expr) {
      if (expr->isComparison() ||
          (expr->type.isInt() && (expr->is(Op::Cast) || expr->is(Op::Bitcast))))
        for (const Expr &operand : expr->operands)
          for (const Address &value : operand->type.isPointer() ? valuesOf(operand) : Addresses())
            objects[value.object].isCompared = true;
    });
  }

  size_t scratchOf(const Var &pointer) {
    auto [entry, isNew] = scratches.try_emplace(pointer.get());
    if (isNew)
      entry->second = newObject(0);
    return entry->second;
  }

  std::vector<image::PointerUse> usesIn(const Object &object) const {
    std::vector<image::PointerUse> found;
    for (const auto &[offsets, source] : object.sources) {
      const Object &target = objects[source.target];
      if (!target.isAccessed && !target.isCompared)
        continue;
      bool isOverwritten = std::ranges::any_of(
          object.stored, [&](const auto &entry) { return entry.first.mayMeet(offsets); });
      // The region may well set such a pointer before it uses it.
      if (!isOverwritten)
        found.push_back({offsets.first, static_cast<uint64_t>(offsets.stride),
                         static_cast<uint64_t>(offsets.count), source.name, target.isAccessed,
                         target.escapes, usesIn(target)});
    }
    return found;
  }

  Functions functions;
  std::deque<Object> objects;
  std::vector<size_t> roots;
  std::map<const Variable *, size_t> variables;
  std::map<const Variable *, size_t> scratches;
  std::map<std::string, size_t> results;
  size_t sourceCount = 0;
  bool hasGrown = false;
};

} // namespace

std::vector<std::vector<image::PointerUse>> findPointerUses(const Region &region,
                                                            const Functions &functions) {
  Functions called = reachableFrom(calleesOf(region.body), functions);
  bool loadsPointers = false;
  auto survey = [&](const Stmt &stmt) {
    forEachLoad(stmt, [&](const Expr &place) {
      loadsPointers |= !owningVariable(place) && place->type.containsPointer();
    });
  };
  walk(region.body, survey);
  for (const auto &[name, function] : called)
    walk(function.body, survey);
  if (!loadsPointers)
    return std::vector<std::vector<image::PointerUse>>(region.parameters.size());
  return PointerTracer(region, std::move(called)).uses();
}

} // namespace aclang::codegen
