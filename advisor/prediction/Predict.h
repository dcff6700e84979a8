#pragma once

#include "advisor/Options.h"

namespace aclang::advisor {

/// How aclang would compile the variants.
struct Compiler {
  polyhedral::Options tuning;
  targets::Target target;
  bool allowsReassociation = false;
};

/// Counts the work of each loop on the host and in each variant.
void countWork(Advice &advice, const Compiler &compiler);

/// Of a variant, or with null, of the loop on the host. `sizes` overrides what the source suggests.
costmodel::Workload workloadOf(const Advice &advice, const Loop &loop, const Variant *variant,
                               const frontend::Sizes &sizes);

/// The values that the prediction takes for the integers on which the loop's work depends.
SizeList sizesOf(const Loop &loop, const frontend::Sizes &sizes);

/// Gives every variant a time, and puts the fastest first.
void predict(Advice &advice, const costmodel::Model &model, const frontend::Sizes &sizes);

} // namespace aclang::advisor
