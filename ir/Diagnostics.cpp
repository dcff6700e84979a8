#include "ir/Diagnostics.h"

#include <stdexcept>

namespace aclang::ir {

std::string Location::str() const {
  return file ? concat(*file, ":", line, ":", column) : "aclang";
}

void internalError(std::string_view what) { throw std::logic_error(std::string(what)); }

void Diagnostics::error(const UserError &error) {
  failed = true;
  std::string text = concat(error.location.str(), ": error: ", error.message, "\n");
  for (const UserError::Note &note : error.notes)
    text += concat(note.location.str(), ": note: ", note.message, "\n");
  print(text);
}

void Diagnostics::warning(const Location &location, std::string_view message) {
  if (remarks.warnings)
    print(concat(location.str(), ": warning: ", message, "\n"));
}

void Diagnostics::done(const Location &location, std::string_view message) {
  if (remarks.done)
    print(concat(location.str(), ": remark: ", message, " [-Rpass=offload]\n"));
}

void Diagnostics::missed(const Location &location, std::string_view message) {
  if (remarks.missed)
    print(concat(location.str(), ": remark: ", message, " [-Rpass-missed=offload]\n"));
}

void Diagnostics::print(const std::string &text) {
  if (printed.insert(text).second)
    out << text << std::flush;
}

} // namespace aclang::ir
