#pragma once

#include <cstddef>
#include <set>
#include <vector>

namespace aclang::ir {

/// The groups of nodes that wait for each other, each after all that it waits for, and otherwise in
/// the order of their numbers. `awaited` has what each node waits for, and the node itself.
std::vector<std::vector<size_t>> cyclesInOrder(std::vector<std::set<size_t>> awaited);

} // namespace aclang::ir
