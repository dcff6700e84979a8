#pragma once

namespace aclang::oclrt::check {

/// Host code on this thread touches data that is mapped.
void noteUseOfMappedData();

/// Whether another thread may be at work on mapped data now.
bool mayHaveCompany();

} // namespace aclang::oclrt::check
