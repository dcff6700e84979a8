#pragma once

#include <string>
#include <vector>

namespace clang {
class ASTContext;
class CodeGenerator;
class Decl;
} // namespace clang

/// The runtime knows a `declare target` variable by the host's copy, and takes its first value from
/// there. These are the cases in which that needs help.
namespace aclang::frontend {

/// Gives the host a copy of each variable with `device_type(nohost)`. Returns the symbols of those
/// that are not `link`.
std::vector<std::string> emitDeviceOnlyVariables(clang::ASTContext &context,
                                                 clang::CodeGenerator &generator);

/// Call this before Clang generates a declaration. It would lose track of a variable whose
/// initializer needs a type of its own, as for a union, bit-fields, or an array that ends in zeros.
void anchorDeviceVariables(const clang::Decl &declaration, clang::CodeGenerator &generator);

/// Whether it is a variable that gets its first value only when the program starts.
bool hasDynamicInitializer(const clang::Decl *declaration);

} // namespace aclang::frontend
