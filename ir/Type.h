#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace aclang::ir {

struct Record;

/// An immutable type. Records compare by identity, everything else by structure.
/// Pointers have no address space: a back end that needs one infers it.
class Type {
public:
  enum class Kind : uint8_t { Void, Bool, Int, Float, Pointer, Array, Vector, Record };

  Type() = default;
  static Type boolean() { return {Kind::Bool, 8}; }
  static Type integer(unsigned bits, bool isSigned);
  static Type int32() { return integer(32, true); }
  static Type int64() { return integer(64, true); }
  static Type uint64() { return integer(64, false); }
  static Type byte() { return integer(8, false); }
  static Type floating(unsigned bits) { return {Kind::Float, bits}; }
  static Type pointer(const Type &pointee);
  static Type array(const Type &element, uint64_t length);
  static Type vector(const Type &element, unsigned lanes);
  static Type record(std::shared_ptr<const Record> record);

  Kind kind() const { return typeKind; }
  bool isVoid() const { return typeKind == Kind::Void; }
  bool isBool() const { return typeKind == Kind::Bool; }
  bool isInt() const { return typeKind == Kind::Int; }
  bool isFloat() const { return typeKind == Kind::Float; }
  bool isPointer() const { return typeKind == Kind::Pointer; }
  bool isArray() const { return typeKind == Kind::Array; }
  bool isVector() const { return typeKind == Kind::Vector; }
  bool isRecord() const { return typeKind == Kind::Record; }
  bool isIntegral() const { return isInt() || isBool(); }
  bool isNumber() const { return isIntegral() || isFloat(); }
  bool isScalar() const { return isNumber() || isPointer(); }
  bool isSigned() const { return hasSign; }

  unsigned bits() const { return bitCount; }
  /// The pointee, or the element of an array or vector.
  const Type &element() const { return *inner; }
  /// The element of a vector, and any other type itself.
  const Type &lane() const { return isVector() ? *inner : *this; }
  /// The innermost element of an array, and any other type itself.
  const Type &withoutArrays() const { return isArray() ? inner->withoutArrays() : *this; }
  /// The elements of an array or the lanes of a vector.
  uint64_t length() const { return count; }
  const Record &record() const { return *fields; }

  uint64_t size() const;
  uint64_t alignment() const;
  bool containsPointer() const;
  std::string str() const;

  friend bool operator==(const Type &a, const Type &b);

private:
  Type(Kind kind, unsigned bits) : typeKind(kind), bitCount(bits) {}
  static Type derived(Kind kind, const Type &element, uint64_t length);

  Kind typeKind = Kind::Void;
  bool hasSign = false;
  unsigned bitCount = 0;
  uint64_t count = 0;
  std::shared_ptr<const Type> inner;
  std::shared_ptr<const Record> fields;
};

struct Field {
  /// How the source reaches it. A base class and an anonymous member are implied.
  enum class Naming : uint8_t { Public, Private, Implied, None };

  std::string name;
  Type type;
  uint64_t offset = 0;
  // These serve output that is source, and are not part of the text form.
  Naming naming = Naming::None;
  uint64_t pointeeBytes = 0;
  bool pointsToRows = false;
};

/// A struct or union with the host's layout. Pointer fields point to void, so that no type
/// contains itself.
struct Record {
  std::string name;
  bool isUnion = false;
  uint64_t size = 0;
  uint64_t alignment = 1;
  std::vector<Field> fields;
  /// It holds the captures of a lambda.
  bool isClosure = false;
  // These serve the comparison with the host, and are not part of the text form.
  /// What lies between its fields is known to be padding.
  bool hasAllFields = false;
  /// It ends in an array that may go on past it.
  bool isOpenEnded = false;
  bool isComplex = false;
};

} // namespace aclang::ir
