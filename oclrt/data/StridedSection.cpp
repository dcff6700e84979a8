#include "oclrt/data/StridedSection.h"

#include <algorithm>

namespace aclang::oclrt {
namespace {

void visitPieces(std::span<const StridedSection::Dimension> outer, HostRange piece,
                 const std::function<void(HostRange)> &visit) {
  if (outer.empty())
    return visit(piece);
  for (int64_t i = 0; i < outer.front().count; ++i, piece.begin += outer.front().strideBytes)
    visitPieces(outer.subspan(1), piece, visit);
}

} // namespace

std::unique_ptr<StridedSection> StridedSection::take(void *passed) {
  bool isOurs = *static_cast<const uint64_t *>(passed) == validMark;
  return std::unique_ptr<StridedSection>(isOurs ? static_cast<StridedSection *>(passed) : nullptr);
}

void StridedSection::forEachPiece(const std::function<void(HostRange)> &visit) const {
  if (std::ranges::any_of(dimensions, [](const Dimension &each) { return each.count <= 0; }))
    return;
  std::span<const Dimension> outer = dimensions;
  int64_t bytes = outer.back().strideBytes;
  for (; !outer.empty() && (outer.back().strideBytes == bytes || outer.back().count == 1);
       outer = outer.first(outer.size() - 1))
    bytes *= outer.back().count;
  visitPieces(outer, {firstElement, static_cast<uint64_t>(bytes)}, visit);
}

} // namespace aclang::oclrt
