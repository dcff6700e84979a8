#pragma once

#include "clang-ext/FindDeviceCode.h"
#include "clang-ext/Frontend.h"
#include "clang-ext/openacc/Captures.h"
#include "clang-ext/pragmas/GeneratedCode.h"
#include "clang-ext/translate/SourceEditor.h"

namespace clang {
class CompilerInstance;
}

/// Writes a whole file in another language, or with other directives. Faults are thrown.
namespace aclang::frontend::translate {

using pragmas::Fault;

/// A parsed file, and the edits to it so far.
struct Translation {
  clang::CompilerInstance &compiler;
  clang::ASTContext &context;
  SourceEditor editor;
  Definitions definitions;
  /// In the order of the module's.
  std::vector<FoundRegion> regions;
  std::map<const openacc::Construct *, openacc::RegionCaptures> captures;
  std::function<std::string(const clang::NamedDecl &)> symbolOf;
  /// Types are spelled for C++, whatever the file's language.
  bool becomesCxx = false;

  std::string spell(const clang::Expr *expr) const;
  std::string spell(clang::QualType type, const std::string &name = "") const;
  /// With the namespaces that can be written.
  std::string qualifiedName(const clang::NamedDecl &declaration) const;
  /// The file's name in quotes, and the line.
  std::string siteOf(clang::SourceLocation where) const;
  /// The macros from the command line, which the output must not lose.
  std::string definitionsOfFlags() const;
  void requireNoForcedIncludes() const;
  /// The functions in the user's files that have one text for all their uses.
  std::vector<const clang::FunctionDecl *> ownFunctions() const;
};

/// An item of a data clause, as C expressions. image/OpenACC.h describes the parts.
struct SectionText {
  struct Dimension {
    std::string first, length, stride;
    bool holdsPointers = false;
    /// It is known to take all of an array's dimension.
    bool isWhole = false;
  };

  std::string name;
  /// The item without its sections.
  const clang::Expr *base = nullptr;
  std::string holder = "0", object, origin, bytes;
  std::vector<Dimension> dimensions;
};

SectionText sectionOf(const Translation &file, const clang::Expr *item);

/// The length that the type got when it was declared, in terms of a variable that the code uses.
std::string lengthOf(const Translation &file, const clang::VariableArrayType &array,
                     const clang::Stmt &code);

/// Edits what C allows and C++ does not, or means otherwise. Names are changed first.
void renameKeywords(Translation &file);
void adaptToCxx(Translation &file);
void adaptInitializers(Translation &file);

std::string toCuda(Translation &file, const ir::Module &module, const CudaCode &code);
std::string toMic(Translation &file, const ir::Module &module,
                  const std::vector<ir::RegionFacts> &facts);

} // namespace aclang::frontend::translate
