#pragma once

#include <isl/cpp.h>

#include <memory>
#include <thread>

namespace aclang::polyhedral {

/// An isl context with a limit on its work. Past the limit, isl throws isl::exception.
class IslContext {
public:
  IslContext();
  isl::ctx get() const { return context.get(); }

private:
  std::unique_ptr<isl_ctx, void (*)(isl_ctx *)> context;
  std::jthread watchdog;
};

} // namespace aclang::polyhedral
