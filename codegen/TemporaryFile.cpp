#include "codegen/TemporaryFile.h"

#include "ir/Diagnostics.h"

#include <llvm/Support/FileSystem.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>

#include <fstream>

namespace aclang::codegen {

TemporaryFile::TemporaryFile(llvm::StringRef suffix, std::string_view contents) {
  if (std::error_code error = llvm::sys::fs::createTemporaryFile("aclang", suffix, name))
    throw ir::UserError({}, "cannot create a temporary file: " + error.message());
  remover.setFile(name);
  llvm::sys::RemoveFileOnSignal(name);
  if (!(std::ofstream(name.c_str(), std::ios::binary) << contents << std::flush))
    throw ir::UserError({}, concat("cannot write '", name.c_str(), "'"));
}

std::string TemporaryFile::read() const {
  auto buffer = llvm::MemoryBuffer::getFile(name);
  return buffer ? (*buffer)->getBuffer().str() : "";
}

} // namespace aclang::codegen
