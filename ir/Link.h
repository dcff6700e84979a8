#pragma once

#include "ir/Module.h"
#include "ir/Names.h"

/// Joins the device code of several files.
namespace aclang::ir {

/// The functions that this code calls, or names in a reduction.
std::vector<std::string> calleesOf(const Block &body);

/// The functions with these names, and all that they reach.
Functions reachableFrom(std::vector<std::string> roots, const Functions &functions);

/// Whether this code prints, itself or through a call.
bool mayPrint(const Block &body, const Functions &functions);

/// The modules of a link, by number, and what their symbols mean.
class LinkInputs {
public:
  virtual ~LinkInputs() = default;
  virtual const Module &module(size_t number) = 0;
  /// The module whose export a call from `caller` reaches.
  virtual std::optional<size_t> findExport(size_t caller, const std::string &symbol) = 0;
  /// Equal exactly where two modules' symbols are one thing on the host.
  virtual std::string identityOf(size_t user, const std::string &symbol) = 0;
  /// The symbol as the source spells it.
  virtual std::string spell(const std::string &symbol) = 0;
};

struct MissingDefinition : UserError {
  MissingDefinition(UserError error, std::string symbol)
      : UserError(std::move(error)), symbol(std::move(symbol)) {}
  std::string symbol;
};

/// Copies regions into one module with no imports, along with all that they reach. Records of equal
/// layout become one type, and each global one variable, whose symbol is its identity.
class Linker {
public:
  /// A symbol or a function's name, and the module that uses it.
  using Reference = std::pair<size_t, std::string>;

  explicit Linker(LinkInputs &inputs) : inputs(inputs) {}

  /// Throws UserError, with the chain of calls, if the region reaches what cannot be linked.
  void addRegion(size_t from, Region region);

  Module linked;
  /// The modules that gave code.
  std::set<size_t> sources;
  /// By identity.
  std::map<std::string, Reference> globals;

private:
  std::string function(size_t from, const std::string &name, const Location &call);
  std::string resolve(size_t from, const Function &import, const Location &call);
  std::string adapt(const Function &import, const std::string &definition, const Location &call);
  void translate(size_t from, std::vector<Var> &parameters, Block &body, const Location &start);
  Expr translate(size_t from, const Expr &expr);
  Var translate(size_t from, const Var &variable);
  Type translate(const Type &type);
  Expr global(size_t from, const Variable &variable);
  std::string spell(const Function &function);

  LinkInputs &inputs;
  Names names;
  std::map<Reference, std::string> functions;
  std::set<Reference> inProgress;
  std::map<Var, Var> variables;
  std::map<std::pair<std::string, Storage>, Var> globalVariables;
  std::map<const Record *, Type> records;
  std::vector<Type> distinctRecords;
};

} // namespace aclang::ir
