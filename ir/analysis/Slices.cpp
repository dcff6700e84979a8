#include "ir/analysis/Slices.h"

namespace aclang::ir {

std::optional<Slice> sliceOf(const Expr &place) {
  if (place->is(Op::Variable))
    return Slice{place->variable};
  if (!place->is(Op::Member) && !place->is(Op::Index))
    return std::nullopt;
  const Expr &base = place->operands[0];
  std::optional<Slice> slice = base->type.isPointer() ? sliceAt(base) : sliceOf(base);
  if (slice && place->is(Op::Member)) {
    slice->offset += static_cast<int64_t>(base->type.record().fields[place->integer].offset);
    return slice;
  }
  std::optional<int64_t> number = slice ? constantOf(place->operands[1]) : std::nullopt;
  if (!slice || !number || *number != static_cast<int32_t>(*number))
    return std::nullopt;
  slice->offset += *number * static_cast<int64_t>(place->type.size());
  return slice;
}

std::optional<Slice> sliceAt(const Expr &pointer) {
  if (pointer->is(Op::Cast) && pointer->operands[0]->type.isPointer())
    return sliceAt(pointer->operands[0]);
  return pointer->is(Op::AddressOf) ? sliceOf(pointer->operands[0]) : std::nullopt;
}

} // namespace aclang::ir
