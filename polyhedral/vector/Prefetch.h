#pragma once

#include "ir/Stmt.h"

namespace aclang::polyhedral {

/// Makes each vector loop ask for the data that its loads will reach this many bytes later.
void addPrefetches(ir::Block &kernel, int64_t bytesAhead);

/// Makes a strip that walks down columns ask for its later rows, which no processor foresees.
void prefetchColumns(ir::Block &strip);

} // namespace aclang::polyhedral
