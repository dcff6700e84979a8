#include "driver/Output.h"

#include "ir/Diagnostics.h"

#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>

namespace aclang::driver {

void writeOutput(const std::string &path, const std::string &bytes) {
  if (llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream &out) {
        out << bytes;
        return llvm::Error::success();
      }))
    throw ir::UserError({}, "cannot write " + llvm::toString(std::move(error)));
}

} // namespace aclang::driver
