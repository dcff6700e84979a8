#include "clang-ext/porting/TargetLoop.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend::porting {
namespace {

using namespace llvm::omp;
using Operand = ir::HostData::Operand;

bool keepsMeaningAcrossTeams(const clang::OMPClause *clause) {
  // On `target`, these would take the host's own pointer or elements.
  if (llvm::isa<clang::OMPFirstprivateClause>(clause))
    return llvm::all_of(clause->children(), [](const clang::Stmt *item) {
      return llvm::cast<clang::Expr>(item)->getType()->isArithmeticType();
    });
  if (const auto *sharing = llvm::dyn_cast<clang::OMPDefaultClause>(clause))
    return sharing->getDefaultKind() == DefaultKind::OMP_DEFAULT_shared;
  return llvm::is_contained({OMPC_private, OMPC_shared, OMPC_reduction, OMPC_collapse,
                             OMPC_schedule, OMPC_simdlen, OMPC_safelen, OMPC_order},
                            clause->getClauseKind());
}

bool mayUseTeams(const clang::OMPExecutableDirective &directive, const ir::HostData &data) {
  return llvm::is_contained({OMPD_parallel_for, OMPD_parallel_for_simd},
                            directive.getDirectiveKind()) &&
         llvm::all_of(directive.clauses(), keepsMeaningAcrossTeams) && !data.observesThreads &&
         !ir::contains<ir::Critical>(data.region.body);
}

class UseWriter {
public:
  explicit UseWriter(const ir::HostData &data) : text(data.text) {
    ir::walk(data.region.body, [&](const ir::Stmt &stmt) {
      for (const ir::Expr &target : ir::targetsOf(stmt))
        storesPointers |= target->type.isPointer() && ir::basePointer(target);
    });
  }

  void addFixed(const ir::FixedValue &fixed) {
    const ir::HostName &base = text.nameOf(fixed.base);
    const ir::HostName &name = text.nameOf(fixed.parameter);
    if (name.text == base.text) {
      if (fixed.mayBeStored || base.isReference)
        add("ACLANG_VALUE", {name.text});
      bool isPointer = fixed.parameter->type.isPointer();
      if (fixed.mayBeStored && isPointer && storesPointers)
        throw ir::UserError({}, concat("it may change '", name.text, "' through a pointer"));
      if (fixed.mayBeStored && !isPointer)
        aliased.push_back(name.text);
      return;
    }
    addObject(base);
    if (!name.vector.empty())
      add("ACLANG_VECTOR", {base.pointer(), name.vector});
    else
      add(fixed.parameter->type.isPointer() ? "ACLANG_POINTER" : "ACLANG_MEMBER",
          {base.pointer(), name.text});
  }

  void addOperand(const Operand &operand) {
    const ir::HostName &name = operand.name;
    addObject(name);
    bool hasElements = name.elementBytes && (name.isArray || !name.isAddress);
    std::string pointer = hasElements || name.isAddress ? name.pointer() : "(char *)" + name.text;
    std::string first = operand.section ? text.of(operand.section->first) : "0";
    std::string count = operand.section ? countOf(*operand.section) : "ACLANG_UNKNOWN";
    std::string doubt = operand.section && !operand.extent.isCertain ? "aclang_inexact" : "";
    if (operand.isBesidePointers)
      doubt = "aclang_inexact | aclang_visiting";
    bool mayLackBounds =
        !doubt.empty() || !operand.section || !operand.section->assumptions.empty();
    if (mayLackBounds && (name.isObject() || name.text == "this"))
      doubt += doubt.empty() ? "aclang_is_named" : " | aclang_is_named";
    if (!doubt.empty())
      return add("ACLANG_SECTION",
                 {pointer, first, count, doubt + (operand.writes ? " | aclang_written" : "")});
    const char *macro = operand.isFilled() ? "ACLANG_FILLS" : "ACLANG_WRITES";
    add(operand.writes ? macro : "ACLANG_READS", {pointer, first, count});
  }

  void add(const std::string &macro, const std::vector<std::string> &arguments) {
    if (std::string use = concat(macro, "(", llvm::join(arguments, ", "), ")");
        !llvm::is_contained(uses, use))
      uses.push_back(use);
  }

  std::vector<std::string> uses;
  /// Scalars that the loop may change through a pointer. It then stays on the host, where they must
  /// not be `firstprivate`.
  std::vector<std::string> aliased;

private:
  void addObject(const ir::HostName &name) {
    if (name.isObject())
      add(name.isReference ? "ACLANG_REFERENCE" : "ACLANG_OBJECT", {name.text});
    else if (name.text == "this")
      add("ACLANG_REFERENCE", {"*this"});
  }

  std::string countOf(const ir::Section &section) const {
    ir::Expr count = section.count;
    std::string value = count->is(ir::Op::Select) ? "(" + text.of(count) + ")" : text.of(count);
    if (!section.assumptions.empty())
      value = concat(text.ofAll(section.assumptions), " ? ", value, " : ACLANG_UNKNOWN");
    if (section.needs.empty())
      return value;
    return concat(text.ofAll(section.needs), " ? ",
                  section.assumptions.empty() ? value : "(" + value + ")", " : 0");
  }

  const ir::HostText &text;
  bool storesPointers = false;
};

} // namespace

TargetLoop planTargetLoop(const clang::OMPExecutableDirective &directive,
                          const std::vector<automatic::Capture> &captures,
                          const ir::HostData &data) {
  UseWriter writer(data);
  for (const ir::FixedValue &fixed : data.fixed)
    if (fixed.base)
      writer.addFixed(fixed);
  for (const Operand &operand : data.operands)
    writer.addOperand(operand);
  for (const auto &[a, b] : data.compared)
    writer.add("ACLANG_TOGETHER", {data.text.of(a), data.text.of(b)});

  std::vector<std::string> results;
  for (const ir::Var &result : data.results) {
    size_t position = llvm::find(data.region.parameters, result) - data.region.parameters.begin();
    const std::string &name = results.emplace_back(data.text.nameOf(result).text);
    // A pointer may lead to it too.
    if (position >= captures.size() || captures[position].kind != automatic::Capture::Kind::Copy)
      writer.add("ACLANG_WRITES", {"&" + name, "0", "1"});
  }
  auto map = [](const char *kind, const std::vector<std::string> &names) {
    return names.empty() ? "" : concat(" map(", kind, ": ", llvm::join(names, ", "), ")");
  };
  return {std::move(writer.uses),
          concat(" if(target: aclang_offloads)", map("tofrom", results),
                 map("always, to", writer.aliased)),
          mayUseTeams(directive, data), data.observesThreads};
}

void writeTargetLoop(translate::Translation &file, const clang::OMPExecutableDirective &directive,
                     const TargetLoop &loop) {
  translate::SourceEditor &editor = file.editor;
  size_t first = editor.at(directive.getBeginLoc());
  std::string line = "\n" + editor.indentAt(directive.getRawStmt()->getBeginLoc());
  std::string uses = loop.uses.empty() ? "1" : llvm::join(loop.uses, " &&" + line + "    ");
  editor.wrap(first, editor.lastOf(directive),
              concat("{ ACLANG_BEGIN(", uses, ");",
                     loop.needsThreadCount
                         ? line + "const int aclang_threads = aclang_omp_get_max_threads();"
                         : ""),
              line + "aclang_end(); }");
  std::string own = editor.wordsOfDirective(first);
  editor.replaceDirective(
      first,
      loop.isCombined
          ? std::vector{"target teams distribute " + own + loop.clauses}
          : std::vector{"target" + loop.clauses,
                        own + (loop.needsThreadCount ? " num_threads(aclang_threads)" : "")});
}

} // namespace aclang::frontend::porting
