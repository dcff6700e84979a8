#include "ir/Type.h"

#include "ir/Diagnostics.h"

#include <algorithm>

namespace aclang::ir {

Type Type::integer(unsigned bits, bool isSigned) {
  Type type(Kind::Int, bits);
  type.hasSign = isSigned;
  return type;
}

Type Type::derived(Kind kind, const Type &element, uint64_t length) {
  Type type(kind, kind == Kind::Pointer ? 64 : 0);
  type.inner = std::make_shared<const Type>(element);
  type.count = length;
  return type;
}

Type Type::pointer(const Type &pointee) { return derived(Kind::Pointer, pointee, 0); }

Type Type::array(const Type &element, uint64_t length) {
  return derived(Kind::Array, element, length);
}

Type Type::vector(const Type &element, unsigned lanes) {
  return derived(Kind::Vector, element, lanes);
}

Type Type::record(std::shared_ptr<const Record> record) {
  Type type(Kind::Record, 0);
  type.fields = std::move(record);
  return type;
}

uint64_t Type::size() const {
  if (isArray() || isVector())
    return count * inner->size();
  if (isRecord())
    return fields->size;
  return isVoid() ? 1 : bitCount / 8;
}

uint64_t Type::alignment() const {
  if (isArray())
    return inner->alignment();
  return isRecord() ? fields->alignment : size();
}

bool Type::containsPointer() const {
  if (isArray())
    return inner->containsPointer();
  if (isRecord())
    return std::ranges::any_of(fields->fields,
                               [](const Field &field) { return field.type.containsPointer(); });
  return isPointer();
}

std::string Type::str() const {
  switch (typeKind) {
  case Kind::Void:
    return "void";
  case Kind::Bool:
    return "bool";
  case Kind::Int:
    return concat(hasSign ? "i" : "u", bitCount);
  case Kind::Float:
    return concat("f", bitCount);
  case Kind::Pointer:
    return concat(inner->str(), "*");
  case Kind::Array:
    return concat(inner->str(), "[", count, "]");
  case Kind::Vector:
    return concat(inner->str(), "<", count, ">");
  case Kind::Record:
    return concat("@", fields->name);
  }
  return {};
}

bool operator==(const Type &a, const Type &b) {
  return a.typeKind == b.typeKind && a.hasSign == b.hasSign && a.bitCount == b.bitCount &&
         a.count == b.count && a.fields == b.fields && (a.inner == b.inner || *a.inner == *b.inner);
}

} // namespace aclang::ir
