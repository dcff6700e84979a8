#pragma once

#include <cstdint>
#include <vector>

namespace aclang::oclrt::openmp {

/// An item of a `depend` clause, as libomp takes it.
struct Dependence {
  intptr_t address;
  uint64_t size;
  uint8_t kind;
};

extern "C" int32_t __kmpc_global_thread_num(const void *ident);
extern "C" void __kmpc_omp_wait_deps(const void *ident, int32_t thread, int32_t count,
                                     Dependence *list, int32_t, Dependence *);

/// Waits for the tasks that a new task with these dependences would follow.
inline void waitFor(std::vector<Dependence> dependences) {
  if (!dependences.empty())
    __kmpc_omp_wait_deps(nullptr, __kmpc_global_thread_num(nullptr),
                         static_cast<int32_t>(dependences.size()), dependences.data(), 0, nullptr);
}

} // namespace aclang::oclrt::openmp
