#include "ir/Link.h"

#include "ir/Build.h"
#include "ir/Walk.h"
#include "ir/analysis/Jumps.h"

#include <algorithm>

namespace aclang::ir {
namespace {

template <class Statement, class Visit> void forEachCallee(Statement &stmt, Visit visit) {
  auto visitAll = [&](auto &reductions) {
    for (auto &reduction : reductions)
      for (auto *name : {&reduction.initializer, &reduction.combiner})
        if (!name->empty())
          visit(*name);
  };
  if (auto *call = stmt.template as<Call>())
    visit(call->callee);
  if (auto *fork = stmt.template as<Fork>())
    visitAll(fork->reductions);
  if (auto *workshare = stmt.template as<Workshare>())
    visitAll(workshare->reductions);
}

bool haveOneLayout(const Record &a, const Record &b) {
  return a.isUnion == b.isUnion && a.size == b.size && a.alignment == b.alignment &&
         std::ranges::equal(a.fields, b.fields, [](const Field &x, const Field &y) {
           return x.name == y.name && x.type == y.type && x.offset == y.offset;
         });
}

/// Whether C lets one file say `a` where another says `b`.
bool arePassedAlike(const Type &a, const Type &b) {
  return a == b || (a.isPointer() && b.isPointer()) ||
         (a.isInt() && b.isInt() && a.bits() == b.bits());
}

} // namespace

std::vector<std::string> calleesOf(const Block &body) {
  std::vector<std::string> callees;
  walk(body, [&](const Stmt &stmt) {
    forEachCallee(stmt, [&](const std::string &name) { callees.push_back(name); });
  });
  return callees;
}

Functions reachableFrom(std::vector<std::string> roots, const Functions &functions) {
  Functions reached;
  for (size_t i = 0; i < roots.size(); ++i)
    if (auto [entry, isNew] = reached.try_emplace(roots[i], functions.at(roots[i])); isNew)
      std::ranges::move(calleesOf(entry->second.body), std::back_inserter(roots));
  return reached;
}

bool mayPrint(const Block &body, const Functions &functions) {
  return contains<Print>(body) ||
         std::ranges::any_of(reachableFrom(calleesOf(body), functions),
                             [](const auto &entry) { return contains<Print>(entry.second.body); });
}

void Linker::addRegion(size_t from, Region region) {
  inProgress.clear();
  region.name = names.fresh(region.name);
  try {
    translate(from, region.parameters, region.body, region.location);
  } catch (UserError &error) {
    error.notes.push_back({region.location, "in this region"});
    throw;
  }
  linked.regions.push_back(std::move(region));
}

std::string Linker::spell(const Function &function) {
  return function.symbol.empty() ? function.name : inputs.spell(function.symbol);
}

std::string Linker::function(size_t from, const std::string &name, const Location &call) {
  if (auto known = functions.find({from, name}); known != functions.end())
    return known->second;
  const Function &original = inputs.module(from).functions.at(name);
  if (original.isImported)
    return functions[{from, name}] = resolve(from, original, call);
  if (!inProgress.insert({from, name}).second)
    throw UserError(call,
                    concat("'", spell(original),
                           "' is recursive, which a device cannot run; rewrite it as a loop"));
  Function copy = original;
  try {
    if (!original.obstacle.empty())
      throw UserError(original.location, original.obstacle);
    translate(from, copy.parameters, copy.body, copy.location);
  } catch (UserError &error) {
    error.notes.push_back({call, concat("in '", spell(original), "', which is called here")});
    throw;
  }
  inProgress.erase({from, name});
  copy.result = translate(copy.result);
  copy.symbol.clear();
  std::string fresh = copy.name = names.fresh(name);
  linked.functions[fresh] = std::move(copy);
  return functions[{from, name}] = fresh;
}

std::string Linker::resolve(size_t from, const Function &import, const Location &call) {
  if (std::optional<size_t> owner = inputs.findExport(from, import.symbol))
    for (const auto &[name, candidate] : inputs.module(*owner).functions)
      if (candidate.symbol == import.symbol && !candidate.isImported)
        return adapt(import, function(*owner, name, call), call);
  throw MissingDefinition(
      {call, concat("'", spell(import), "' is not defined for the device; put it in ",
                    "'#pragma omp declare target', and compile its file with ",
                    "aclang -fopenmp-targets=spir64")},
      import.symbol);
}

/// Returns a function with the import's signature that does what the definition does.
std::string Linker::adapt(const Function &import, const std::string &definition,
                          const Location &call) {
  const Function &callee = linked.functions.at(definition);
  Function adapter{.result = translate(import.result), .location = import.location};
  for (const Var &parameter : import.parameters)
    adapter.parameters.push_back(makeVariable(parameter->name, translate(parameter->type)));
  auto agree = [&](auto test) {
    return test(adapter.result, callee.result) &&
           std::ranges::equal(adapter.parameters, callee.parameters, test, &Variable::type,
                              &Variable::type);
  };
  if (agree(std::equal_to()))
    return definition;
  if (!agree(arePassedAlike)) {
    UserError error(call,
                    concat("'", spell(import), "' is declared and defined with different types"));
    error.notes = {{import.location, "it is declared here"}, {callee.location, "and defined here"}};
    throw std::move(error);
  }

  Call forward{definition};
  for (size_t i = 0; i < callee.parameters.size(); ++i)
    forward.arguments.push_back(cast(callee.parameters[i]->type, use(adapter.parameters[i])));
  if (callee.result.isVoid()) {
    adapter.body = {forward};
  } else {
    forward.result = use(makeVariable("result", callee.result));
    adapter.body = {Decl{forward.result->variable}, forward,
                    Return{cast(adapter.result, forward.result)}};
  }
  std::string name = adapter.name = names.fresh(definition);
  linked.functions[name] = std::move(adapter);
  return name;
}

void Linker::translate(size_t from, std::vector<Var> &parameters, Block &body,
                       const Location &start) {
  sources.insert(from);
  for (Var &parameter : parameters)
    parameter = translate(from, parameter);
  // Another process chose the labels, so this one could choose them again.
  renameLabels(body);
  Location here = start;
  walk(body, [&](Stmt &stmt) {
    here = stmt.location ? stmt.location : here;
    forEachDeclared(stmt, [&](Var &variable) { variable = translate(from, variable); });
    forEachExpr(stmt, [&](Expr &expr) { expr = translate(from, expr); });
    forEachCallee(stmt, [&](std::string &name) { name = function(from, name, here); });
  });
}

Expr Linker::translate(size_t from, const Expr &expr) {
  if (!expr)
    return expr;
  if (const Var &variable = expr->variable)
    return variable->symbol.empty() ? use(translate(from, variable)) : global(from, *variable);
  ExprNode copy = *expr;
  copy.type = translate(copy.type);
  for (Expr &operand : copy.operands)
    operand = translate(from, operand);
  return std::make_shared<const ExprNode>(std::move(copy));
}

Var Linker::translate(size_t from, const Var &variable) {
  Var &known = variables[variable];
  if (!known) {
    Variable copy = *variable;
    copy.type = translate(copy.type);
    copy.value = translate(from, copy.value);
    known = std::make_shared<const Variable>(std::move(copy));
  }
  return known;
}

/// Analyses take two variables for two pieces of memory, so each global must have only one.
Expr Linker::global(size_t from, const Variable &variable) {
  Variable copy = variable;
  Type type = copy.type = translate(variable.type);
  copy.symbol = inputs.identityOf(from, variable.symbol);
  globals.try_emplace(copy.symbol, from, variable.symbol);
  Var &known = globalVariables[{copy.symbol, copy.storage}];
  if (!known)
    known = std::make_shared<const Variable>(std::move(copy));
  // One file may say `int a[]` where another says `int a[4]`.
  return known->type == type ? use(known) : deref(cast(Type::pointer(type), addressOf(use(known))));
}

Type Linker::translate(const Type &type) {
  if (type.isPointer())
    return Type::pointer(translate(type.element()));
  if (type.isArray())
    return Type::array(translate(type.element()), type.length());
  if (!type.isRecord())
    return type;
  if (auto known = records.find(&type.record()); known != records.end())
    return known->second;
  Record copy = type.record();
  for (Field &field : copy.fields)
    field.type = translate(field.type);
  auto twin = std::ranges::find_if(
      distinctRecords, [&](const Type &other) { return haveOneLayout(copy, other.record()); });
  if (twin == distinctRecords.end())
    twin =
        distinctRecords.insert(twin, Type::record(std::make_shared<const Record>(std::move(copy))));
  return records[&type.record()] = *twin;
}

} // namespace aclang::ir
