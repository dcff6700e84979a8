#pragma once

#include "advisor/Advice.h"

namespace aclang::advisor {

/// The items of the loop's clauses of one kind.
std::set<std::string> itemsOf(const frontend::SurveyedLoop &loop, std::string_view clause);

/// The arrays that `firstprivate` copies to a device, with no map.
std::set<std::string> copiedArrays(const frontend::SurveyedLoop &loop);

/// Gives a loop whose offload is known the clauses that keep each variable as private as it was.
/// Throws UserError if there are none.
void findSharing(Loop &loop);

} // namespace aclang::advisor
