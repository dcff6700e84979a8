#include "codegen/checks/Layouts.h"

#include "ir/Link.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

namespace aclang::codegen::checks {
using namespace ir;
using image::Element;
using image::Layout;

namespace {

/// A pointer member has no type of its own, and a `void *` or a `char *` may hold anything. The
/// casts in the code tell what they point to.
class Pointees {
public:
  /// A Variable or a Field.
  using Holder = const void *;

  void survey(const Block &code) {
    walk(code, [&](const Stmt &stmt) {
      if (auto [copy, value] = definitionIn(stmt);
          value && value->type.isPointer() && value->type.element().isVoid() && holderOf(value))
        originals[copy.get()] = holderOf(value);
    });
    walkExprs(code, [&](const Expr &expr) {
      if (expr->is(Op::Cast) && expr->type.isPointer() && expr->operands[0]->type.isPointer())
        noteCast(expr->operands[0], expr->type.element().withoutArrays());
    });
  }

  /// Void if that is not known.
  Type of(Holder holder, const Type &pointer) const {
    Type type = pointer.element().withoutArrays();
    Casts seen = casts.contains(holder) ? casts.at(holder) : Casts();
    if (type.isVoid() && !seen.disagree)
      type = seen.direct;
    if (type.isRecord() && (type.record().isOpenEnded || headers.contains(&type.record())))
      return {};
    return !type.isVoid() && type.size() == 1 && seen.widens ? Type() : type;
  }

private:
  struct Casts {
    Type direct;
    bool disagree = false;
    /// Also of a pointer that is computed from it.
    bool widens = false;
  };

  Holder holderOf(const Expr &place) const {
    if (auto copied = originals.find(place->variable.get()); copied != originals.end())
      return copied->second;
    if (place->is(Op::Member))
      return &place->operands[0]->type.record().fields[place->integer];
    if (place->is(Op::Index) && place->operands[0]->type.isArray())
      return holderOf(place->operands[0]);
    return place->variable.get();
  }

  void noteCast(Expr pointer, const Type &pointee) {
    if (pointee.isVoid())
      return;
    if (const Type &from = pointer->type.element(); from.isRecord() && pointee.size() > from.size())
      headers.insert(&from.record());
    if (Holder holder = holderOf(pointer)) {
      Casts &seen = casts[holder];
      seen.disagree |= !seen.direct.isVoid() && seen.direct != pointee;
      seen.direct = pointee;
    }
    while (pointer && (pointer->is(Op::AddressOf) || pointer->is(Op::Cast)))
      pointer = pointer->is(Op::Cast) ? pointer->operands[0] : basePointer(pointer->operands[0]);
    if (Holder holder = pointer ? holderOf(pointer) : nullptr)
      casts[holder].widens |= pointee.size() > 1;
  }

  std::map<Holder, Holder> originals;
  std::map<Holder, Casts> casts;
  /// Structs that may be only the start of an object, as a base class is.
  std::set<const Record *> headers;
};

class LayoutWriter {
public:
  explicit LayoutWriter(const Pointees &pointees) : pointees(pointees) {}

  uint64_t pointeeOf(Pointees::Holder holder, const Type &pointer) {
    Type type = pointees.of(holder, pointer);
    return type.isVoid() || type.size() == 0 ? 0 : numberOf(type, nullptr);
  }

  /// Pointees come last, because a struct may point to itself.
  std::vector<Layout> finish() {
    while (!pointers.empty()) {
      auto [number, holder, type] = std::move(pointers.back());
      pointers.pop_back();
      uint64_t pointee = pointeeOf(holder, type);
      layouts[number].pointee = pointee;
    }
    return std::move(layouts);
  }

private:
  uint64_t add(Layout layout) {
    layouts.push_back(std::move(layout));
    return layouts.size() - 1;
  }

  uint64_t numberOf(const Type &type, Pointees::Holder holder) {
    if (type.isRecord() && !type.record().isUnion) {
      auto known = structs.find(&type.record());
      return known != structs.end() ? known->second : addStruct(type.record());
    }
    Layout layout{.bytes = type.size(), .isPointer = type.isPointer()};
    if (type.isFloat())
      layout.element = Element::Float;
    else if (type.isIntegral())
      layout.element = type.isSigned() ? Element::Signed : Element::Unsigned;
    else if (type.isPointer())
      pointers.emplace_back(layouts.size(), holder, type);
    return add(std::move(layout));
  }

  uint64_t addStruct(const Record &record) {
    Layout layout{.bytes = record.size};
    uint64_t end = 0;
    auto addGap = [&](uint64_t upTo) {
      if (upTo > end && !record.hasAllFields)
        layout.members.push_back({"", end, 1, add({.bytes = upTo - end})});
    };
    for (const Field &field : record.fields) {
      if (field.type.size() == 0)
        continue;
      addGap(field.offset);
      Type element = field.type.withoutArrays();
      // The parts of a complex number cancel against each other, and so are judged together.
      uint64_t number =
          record.isComplex && end > 0 ? layout.members.back().layout : numberOf(element, &field);
      layout.members.push_back({field.naming == Field::Naming::Implied ? "" : field.name,
                                field.offset, field.type.size() / element.size(), number});
      end = field.offset + field.type.size();
    }
    addGap(record.size);
    return structs[&record] = add(std::move(layout));
  }

  const Pointees &pointees;
  std::vector<Layout> layouts = {{.bytes = sizeof(uint64_t)}};
  std::map<const Record *, uint64_t> structs;
  std::vector<std::tuple<uint64_t, Pointees::Holder, Type>> pointers;
};

} // namespace

void describeLayouts(const Region &region, const Functions &functions, image::Region &entry) {
  Pointees pointees;
  pointees.survey(region.body);
  for (const auto &[name, function] : reachableFrom(calleesOf(region.body), functions))
    pointees.survey(function.body);
  LayoutWriter writer(pointees);
  for (size_t i = 0; i < region.parameters.size(); ++i)
    if (const Var &parameter = region.parameters[i]; parameter->type.isPointer())
      entry.parameters[i].layout = writer.pointeeOf(parameter.get(), parameter->type);
  entry.layouts = writer.finish();
}

} // namespace aclang::codegen::checks
