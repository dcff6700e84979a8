#pragma once

#include "clang-ext/Frontend.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/ADT/StringRef.h>

#include <map>

namespace llvm {
class Constant;
class Function;
class IRBuilderBase;
class Module;
class Twine;
class Type;
} // namespace llvm

/// Reads and completes the host code that Clang generated.
namespace aclang::frontend {

/// Starts the symbol of each region's host version.
inline constexpr llvm::StringLiteral entryPrefix = "__omp_offloading_";

/// Adds an internal function that returns nothing, and puts the builder in its empty body.
llvm::Function *startFunction(llvm::Module &module, llvm::IRBuilderBase &builder,
                              const llvm::Twine &name,
                              llvm::ArrayRef<llvm::Type *> parameters = {});

/// A region, as the host code names it.
struct HostRegion {
  /// The symbols of the function that launches it, of that one's user if it was outlined, and so
  /// on.
  std::vector<std::string> holders;
  unsigned line = 0;
  /// The symbol of its host version. OpenACC's have none, because theirs is inline.
  std::string entry;
  /// The symbol whose address stands for it.
  std::string id;
};

/// In the order in which their code was generated.
std::vector<HostRegion> findHostRegions(const llvm::Module &module);

/// Records a `declare target` variable that Clang may have passed over.
void declareResident(llvm::Module &module, const std::string &symbol);

/// Makes `omp_init_allocator` get libomp's own number for `omp_default_mem_space`. Debian pairs
/// this <omp.h> with an older libomp, in which it differs.
void adaptDefaultMemorySpace(llvm::Module &module);

/// Whether the file has `declare target` variables, or any construct that calls the runtime.
bool usesRuntime(const llvm::Module &module);

/// Whether the file has a `target` construct although no offloading was asked for.
bool hasHostOnlyRegions(const llvm::Module &module);

/// The host's symbols that kernels use, each with whether the link must define it.
using Symbols = std::map<std::string, bool>;

/// Whether a variable gets its first value only when the program starts.
using IsInitializedLate = std::function<bool(const std::string &symbol)>;

/// Adds the image, and a constructor that registers it. `regions` are in the image's order.
void embedDeviceCode(llvm::Module &module, const std::vector<HostRegion> &regions,
                     const DeviceCode &code, const Symbols &symbols,
                     const IsInitializedLate &isLate);

/// The same for -fauto-offload. `ids` stand for the image's regions.
void embedAutomaticCode(llvm::Module &module, std::span<llvm::Constant *const> ids,
                        const AutomaticCode &code);

} // namespace aclang::frontend
