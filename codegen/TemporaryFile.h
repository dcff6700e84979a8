#pragma once

#include <llvm/Support/FileUtilities.h>

#include <string>
#include <string_view>

namespace aclang::codegen {

/// Is removed by its destructor, or by a signal. Throws UserError if it cannot be written.
class TemporaryFile {
public:
  explicit TemporaryFile(llvm::StringRef suffix, std::string_view contents = "");

  llvm::StringRef path() const { return name; }
  std::string read() const;

private:
  llvm::SmallString<128> name;
  llvm::FileRemover remover;
};

} // namespace aclang::codegen
