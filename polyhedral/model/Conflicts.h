#pragma once

#include "polyhedral/model/Accesses.h"
#include "polyhedral/model/Model.h"

namespace aclang::polyhedral {

/// Which iterations of a loop touch the same element of one array.
class Conflicts {
public:
  /// Picks statements by their numbers.
  using Filter = std::function<bool(size_t)>;
  enum class Order : uint8_t { Earlier, Same };

  /// The statements all go through one pointer. The rest is as for recoverShape.
  Conflicts(const Model &model, const Accesses &accesses, std::vector<size_t> statements,
            bool splitsAtConstants, const std::vector<Polynomial> &moreStrides = {});

  /// The parameters for which, in one run of the loop, an access among `first` touches an element
  /// that one among `second` touches too, in an earlier or in the same iteration.
  isl::set when(size_t loop, const Filter &first, Order order, const Filter &second) const;
  bool exist(size_t loop, const Filter &first, Order order, const Filter &second) const {
    return !when(loop, first, order, second).is_empty();
  }

  Shape shape;

private:
  /// From the counters of the loop and of those around it to the elements.
  isl::union_map touched(size_t loop, const Filter &filter) const;

  const Model &model;
  std::vector<size_t> statements;
};

/// In words, for a user: that one iteration touches what a later one does.
std::string describeDependence(const ir::Var &array, bool earlierWrites, bool laterWrites,
                               bool isCertain);

/// `{ [values] : ... }` over the instances of a statement, in isl's syntax.
std::string imageText(const Model &model, size_t statement, const std::vector<Polynomial> &values);

} // namespace aclang::polyhedral
