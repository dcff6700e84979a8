#pragma once

#include "clang-ext/ast/AstBuilder.h"
#include "clang-ext/openacc/Captures.h"

namespace aclang::frontend::openacc {

inline constexpr std::string_view beginSymbol = "__oclrt_acc_begin";

/// Nothing for a clause that names no data for the runtime.
std::optional<image::acc::Tag> dataTagOf(const clang::OpenACCClause &clause);
/// `isWhole` says that the item has no dimensions.
uint64_t flagsOf(const clang::OpenACCClause &clause, const clang::Expr &item, bool isWhole);

/// Reports a fault in the user's program.
void refuse(const clang::ASTContext &context, clang::SourceLocation where,
            const std::string &message);

/// The host's expressions for a section of image/OpenACC.h.
struct Section {
  struct Dimension {
    clang::Expr *first, *length, *stride;
    bool holdsPointers = false;
  };

  std::string name;
  clang::Expr *holder = nullptr, *object = nullptr, *origin = nullptr, *bytes = nullptr;
  std::vector<Dimension> dimensions;
};

Section sectionOf(const AstBuilder &build, const clang::Expr *item);

/// The records of one call of `__oclrt_acc_begin`.
class Records {
public:
  explicit Records(const AstBuilder &build) : build(build) {}

  void add(image::acc::Tag tag, std::initializer_list<clang::Expr *> more = {});
  void add(image::acc::Tag tag, uint64_t flags, const Section &section);
  /// Passes over a clause that the runtime has no part in.
  void add(const clang::OpenACCClause &clause);
  void addItem(const clang::OpenACCClause &clause, const clang::Expr *item);
  void addWaits(const clang::Expr *device, llvm::ArrayRef<clang::Expr *> queues);
  void add(const Capture &capture);

  bool isEmpty() const { return words.empty(); }
  clang::Expr *call(image::acc::Directive directive) const;

private:
  void addCaptured(const clang::CXXRecordDecl &closure, uint64_t start);

  const AstBuilder &build;
  std::vector<clang::Expr *> words;
};

} // namespace aclang::frontend::openacc
