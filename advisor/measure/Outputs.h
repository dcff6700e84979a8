#pragma once

#include <string>

namespace aclang::advisor {

/// The first line of `output` that differs from what the original printed in both of two runs, or
/// nothing. Numbers may differ by rounding. A line that differs between those runs, such as one
/// with a time, is not compared.
std::string firstDifference(const std::string &original, const std::string &again,
                            const std::string &output);

} // namespace aclang::advisor
