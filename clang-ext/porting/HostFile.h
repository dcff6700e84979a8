#pragma once

#include "clang-ext/automatic/Captures.h"
#include "clang-ext/translate/Translation.h"
#include "ir/analysis/HostData.h"

/// Gives `target` directives to a file of plain CPU OpenMP.
namespace aclang::frontend::porting {

/// Parses the file as host code, and runs the step while the parse is still there. Returns false if
/// either has reported an error.
bool withHostFile(clang::CompilerInstance &compiler, ir::Diagnostics &diagnostics,
                  const std::function<void(translate::Translation &)> &step);

/// What the function's code must write to name the variable.
std::string nameIn(const translate::Translation &file, const clang::FunctionDecl &function,
                   const clang::ValueDecl &variable);

/// A name in this expanded code that would be expanded again at that place, or nothing.
std::string macroIn(const translate::Translation &file, llvm::StringRef code,
                    clang::SourceLocation where);

ir::Location locationOf(const translate::Translation &file, clang::SourceLocation where);

/// Whether it is made of constants, and of local variables that the function only reads.
bool isUnchanged(const clang::Expr *size, const clang::FunctionDecl &function);

/// Throws UserError with what keeps the statement on the host. What is skipped counts as zero.
ir::HostLoop lowerHostLoop(const translate::Translation &file, const clang::FunctionDecl &function,
                           const clang::Stmt &stmt, const std::vector<automatic::Capture> &captures,
                           llvm::ArrayRef<const clang::Expr *> skipped = {});

/// The constants that the functions which it calls keep in memory. Each comes with the position of
/// the token that ends its declaration, after which other compilers need a `declare target`.
std::map<std::string, size_t> constantsOfCallees(const translate::Translation &file,
                                                 const clang::Stmt &stmt);

/// With the place of the cause, if that is another line.
std::string describeCause(const ir::UserError &cause, const ir::Location &loop);

} // namespace aclang::frontend::porting
