#include "ir/analysis/Cycles.h"

#include <algorithm>
#include <iterator>

namespace aclang::ir {

std::vector<std::vector<size_t>> cyclesInOrder(std::vector<std::set<size_t>> awaited) {
  size_t count = awaited.size();
  for (size_t middle = 0; middle < count; ++middle)
    for (size_t node = 0; node < count; ++node)
      if (node != middle && awaited[node].contains(middle))
        awaited[node].insert(awaited[middle].begin(), awaited[middle].end());

  std::vector<std::vector<size_t>> cycles;
  std::set<size_t> placed;
  for (size_t node = 0; node < count;) {
    std::vector<size_t> waiting;
    std::ranges::set_difference(awaited[node], placed, std::back_inserter(waiting));
    if (waiting.empty() || !std::ranges::all_of(waiting, [&](size_t other) {
          return awaited[other].contains(node);
        })) {
      ++node;
      continue;
    }
    placed.insert(waiting.begin(), waiting.end());
    cycles.push_back(std::move(waiting));
    node = 0;
  }
  return cycles;
}

} // namespace aclang::ir
