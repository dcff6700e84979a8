#pragma once

#include "oclrt/openacc/Clauses.h"

namespace aclang::oclrt::openacc {

/// What a construct's handle points to, while the host runs its body.
class Scope {
public:
  virtual ~Scope() = default;
  virtual void end() = 0;

  Site site;
};

} // namespace aclang::oclrt::openacc
