#pragma once

#include "codegen/opencl/AddressSpaces.h"
#include "ir/Names.h"

namespace aclang::codegen::opencl {

/// The name, changed if OpenCL C could take it for a keyword, a type, a macro or a built-in.
std::string safeName(std::string_view name);

/// The text of a scalar constant.
std::string literal(const ir::Expr &constant);
std::string quoted(std::string_view text);

/// Spells types, and collects the structs and constants that a program must define first.
class Declarations {
public:
  /// `type name`. `space` is where a pointer points. With no name, it is the text of a cast.
  std::string declare(const ir::Type &type, const std::string &name = "",
                      Space space = Space::Global);
  /// The same for a variable in memory, where a pointer is an integer.
  std::string declareStored(const ir::Type &type, const std::string &name = "");
  const std::string &fieldName(const ir::Record &record, size_t field);
  std::string constantName(const ir::Var &constant);

  const std::string &text() const { return definitions; }

private:
  std::string recordName(const ir::Record &record);
  std::string initializer(const ir::Expr &value);
  std::string defineWithAddresses(const std::string &name, const ir::Expr &whole);

  std::string definitions;
  ir::Names names;
  std::map<const ir::Record *, ir::Names> fieldNames;
};

} // namespace aclang::codegen::opencl
