#include "clang-ext/hmpp/Program.h"

#include "clang-ext/Identifiers.h"
#include "clang-ext/hmpp/Codelets.h"
#include "clang-ext/pragmas/OuterVariables.h"
#include "ir/Diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Path.h>

namespace aclang::frontend::hmpp {
namespace {

bool selects(const Selector &selector, const Argument &argument) {
  if ((selector.isResident && !argument.label.empty()) ||
      (!selector.label.text.empty() && selector.label.text != argument.label))
    return false;
  if (selector.positions)
    return argument.position && *argument.position >= selector.positions->first &&
           *argument.position <= selector.positions->second;
  return selector.name.text == argument.name ||
         (selector.name.text == "*" && selector.isResident == argument.label.empty());
}

[[noreturn]] void refuse(const Selector &selector, const std::vector<Argument> &arguments) {
  std::vector<std::string> names;
  names.reserve(arguments.size());
  for (const Argument &argument : arguments)
    names.push_back(argument.name);
  throw Fault{selector.name.where,
              concat("'", selector.name.text, "' is not an argument here",
                     names.empty() ? "" : "; the valid ones are: ", llvm::join(names, ", "))};
}

clang::QualType elementOf(const Argument &argument) {
  clang::QualType type = argument.type();
  if (const clang::ArrayType *array = argument.variable->getASTContext().getAsArrayType(type))
    return array->getElementType();
  return type->isPointerType() ? type->getPointeeType() : type;
}

int64_t bytesOfNumber(const Argument &argument) {
  const clang::ASTContext &context = argument.variable->getASTContext();
  clang::QualType number = context.getBaseElementType(elementOf(argument));
  return number->isIncompleteType() ? 1 : context.getTypeSizeInChars(number).getQuantity();
}

/// The parts of `first:last:step`.
std::vector<std::string> partsOfRange(llvm::StringRef text) {
  std::vector<std::string> parts(1);
  int depth = 0;
  for (char c : text) {
    depth += c == '(' || c == '[' ? 1 : c == ')' || c == ']' ? -1 : 0;
    if (c == ':' && depth == 0)
      parts.emplace_back();
    else if (c != ' ' || !parts.back().empty())
      parts.back() += c;
  }
  return parts;
}

} // namespace

clang::QualType Argument::type() const {
  const auto *parameter = llvm::dyn_cast<clang::ParmVarDecl>(variable);
  return parameter != nullptr ? parameter->getOriginalType() : variable->getType();
}

bool Argument::isData() const {
  return label.empty() || type()->isArrayType() ||
         (type()->isPointerType() && !type()->isFunctionPointerType());
}

std::string rename(llvm::StringRef text, const Renaming &names) {
  std::string result;
  while (!text.empty()) {
    llvm::StringRef word = isOfName(text.front()) ? text.take_while(isOfName) : text.take_front();
    llvm::StringRef before = llvm::StringRef(result).rtrim();
    auto found = names.find(word.str());
    bool isOther = before.ends_with(".") || before.ends_with("->") || before.ends_with("struct");
    result += found != names.end() && !isOther ? found->second : word.str();
    text = text.drop_front(word.size());
  }
  return result;
}

std::vector<const Directive *> Program::declared(const Directive &user,
                                                 llvm::StringRef name) const {
  std::vector<const Directive *> found;
  for (const Directive &each : declarations)
    if (each.is({name}) && each.groupName() == user.groupName())
      found.push_back(&each);
  return found;
}

const Directive *Program::groupOf(const Directive &user) const {
  std::vector<const Directive *> groups = declared(user, "group");
  return groups.empty() ? nullptr : groups.front();
}

void Program::add(const Directive &directive) {
  bool needsLabel = directive.is({"codelet", "callsite", "region"});
  if (needsLabel ? directive.label.text.empty() : directive.groupName().empty())
    throw Fault{directive.name.where, concat("'", directive.name.text, "' needs a label",
                                             needsLabel ? "" : " or a <group>", " before it")};
  auto isOfGroup = [&](const Sighting &each) {
    return each.directive.is({"group", "codelet", "region"}) &&
           each.directive.group.text == directive.group.text;
  };
  if (!directive.group.text.empty() && llvm::none_of(sightings, isOfGroup))
    throw Fault{directive.group.where, concat("there is no group <", directive.group.text, ">")};
  if (!directive.label.text.empty() && !directive.is({"codelet", "region", "group"}))
    declarationOf(directive, directive.label);
  if (directive.is({"codelet", "group", "map", "mapbyname", "resident"}))
    declarations.push_back(directive);
}

const Directive &Program::declarationOf(const Directive &user, const Word &label) const {
  auto isIt = [&](const Directive &each) {
    return each.is({"codelet", "region"}) && each.label.text == label.text &&
           each.group.text == user.group.text;
  };
  if (auto found = std::find_if(declarations.rbegin(), declarations.rend(), isIt);
      found != declarations.rend())
    return *found;
  for (const Sighting &sighting : sightings)
    if (isIt(sighting.directive))
      return sighting.directive;
  throw Fault{label.where, concat("no codelet or region has the label '", label.text, "'",
                                  user.group.text.empty() ? " outside a group"
                                                          : " in <" + user.group.text + ">")};
}

const clang::FunctionDecl &Program::functionOf(const Directive &codelet,
                                               clang::SourceLocation use) const {
  const clang::FunctionDecl *function =
      findAnnotated(compiler.getASTContext(),
                    concat(annotationPrefix.data(), codelet.group.text, " ", codelet.label.text));
  if (function == nullptr)
    throw Fault{use, concat("no function has been declared as the codelet '", codelet.label.text,
                            "' before this line")};
  if (!function->getReturnType()->isVoidType() || function->isVariadic())
    throw Fault{function->getLocation(),
                "a codelet must return nothing, and have a fixed number of parameters"};
  return *function;
}

std::vector<Argument> Program::parametersOf(const Directive &codelet,
                                            clang::SourceLocation use) const {
  std::vector<Argument> arguments;
  for (const clang::ParmVarDecl *parameter : functionOf(codelet, use).parameters())
    arguments.push_back({parameter,
                         parameter->getName().empty() ? concat("argument", arguments.size())
                                                      : parameter->getNameAsString(),
                         codelet.label.text, arguments.size(), &codelet});
  return arguments;
}

std::vector<Argument> Program::residentsOf(const Directive &user) const {
  clang::ASTContext &context = compiler.getASTContext();
  std::vector<Argument> residents;
  for (const Directive *resident : declared(user, "resident"))
    for (const Clause &clause : resident->clauses)
      for (const Selector &selector : clause.arguments) {
        const auto *variable = context.getTranslationUnitDecl()
                                   ->lookup(&context.Idents.get(selector.name.text))
                                   .find_first<clang::VarDecl>();
        if (variable == nullptr)
          throw Fault{selector.name.where,
                      concat("'", selector.name.text, "' is not a global variable")};
        if (llvm::none_of(residents,
                          [&](const Argument &each) { return each.name == selector.name.text; }))
          residents.push_back(
              {variable->getMostRecentDecl(), selector.name.text, "", std::nullopt, resident});
      }
  return residents;
}

std::vector<Argument> Program::named(const Directive &declaration, const Selector &selector) const {
  if (declaration.is({"codelet"}))
    return parametersOf(declaration, selector.name.where);
  // A region's arguments are the variables around it.
  std::set<std::string> names = {selector.name.text};
  for (const Clause &clause : declaration.clauses)
    for (const Selector &listed : clause.arguments)
      names.insert(listed.name.text);
  std::vector<Argument> arguments;
  for (const std::string &name : names)
    if (const clang::ValueDecl *variable = pragmas::findVariable(compiler.getSema(), name))
      arguments.push_back({variable, name, declaration.label.text, std::nullopt, &declaration});
  return arguments;
}

std::vector<Argument> Program::resolve(const Directive &user, const Selector &selector) const {
  const Word &label = selector.label.text.empty() ? user.label : selector.label;
  std::vector<Argument> all = residentsOf(user);
  if (!label.text.empty() && !selector.isResident)
    llvm::append_range(all, named(declarationOf(user, label), selector));
  else if (!selector.isResident)
    for (const Directive *codelet : declared(user, "codelet"))
      llvm::append_range(all, named(*codelet, selector));
  std::vector<Argument> found;
  std::set<std::string> slots;
  for (const Argument &argument : all)
    if (selects(selector, argument) && slots.insert(slotOf(user, argument)).second)
      found.push_back(argument);
  if (found.empty())
    refuse(selector, all);
  return found;
}

void Program::checkSelectors(const Directive &directive, const std::vector<Argument> &arguments) {
  for (const Clause &clause : directive.clauses)
    for (const Selector &selector : clause.arguments)
      if (selector.name.text != "*" && llvm::none_of(arguments, [&](const Argument &each) {
            return selects(selector, each) &&
                   (!selector.positions || each.position == selector.positions->second);
          }))
        refuse(selector, arguments);
}

const Clause *Program::property(const Directive &directive, const Argument &argument,
                                llvm::StringRef name) {
  for (const Clause &clause : llvm::reverse(directive.clauses))
    if (clause.name.text == name &&
        (clause.arguments.empty() ? !argument.label.empty()
                                  : llvm::any_of(clause.arguments, [&](const Selector &each) {
                                      return selects(each, argument);
                                    })))
      return &clause;
  return argument.declaration != nullptr && argument.declaration != &directive
             ? property(*argument.declaration, argument, name)
             : nullptr;
}

/// Two files may each have a region, or a static codelet, with one label.
std::string Program::runtimeNameOfGroup(const Directive &user) const {
  if (!user.group.text.empty())
    return user.group.text;
  const clang::FunctionDecl *function = findAnnotated(
      compiler.getASTContext(), concat(annotationPrefix.data(), " ", user.label.text));
  const clang::SourceManager &sources = compiler.getSourceManager();
  if (function != nullptr && function->isExternallyVisible())
    return user.label.text;
  return concat(user.label.text, "@",
                llvm::sys::path::filename(
                    sources.getBufferOrFake(sources.getMainFileID()).getBufferIdentifier())
                    .str());
}

std::string Program::slotOf(const Directive &user, const Argument &argument) const {
  std::string prefix = runtimeNameOfGroup(user) + "/";
  for (const Directive *byName : declared(user, "mapbyname"))
    if (byName->find(argument.name) != nullptr)
      return prefix + "::" + argument.name;
  for (const Directive *map : declared(user, "map"))
    for (const Clause &clause : map->clauses)
      if (llvm::any_of(clause.arguments,
                       [&](const Selector &each) { return selects(each, argument); })) {
        const Selector &first = clause.arguments.front();
        return concat(prefix, first.label.text, "::", first.name.text);
      }
  return concat(prefix, argument.label, "::", argument.name);
}

bool Program::keepsData(const Directive &user) const {
  return llvm::any_of(sightings, [&](const Sighting &sighting) {
    const Directive &each = sighting.directive;
    return each.groupName() == user.groupName() &&
           (each.is({"advancedload", "delegatedstore", "map", "mapbyname"}) ||
            each.find("noupdate") != nullptr || each.find("advancedload") != nullptr);
  });
}

const Sighting *Program::callSiteFor(size_t number, const Directive &user,
                                     const Argument &argument) const {
  const Sighting *found = nullptr;
  for (size_t i = 0; i < sightings.size() && number < sightings.size(); ++i) {
    const Sighting &each = sightings[i];
    if (each.function != sightings[number].function || !each.directive.is({"callsite"}) ||
        each.directive.label.text != argument.label ||
        each.directive.group.text != user.group.text || !argument.position ||
        *argument.position >= each.actuals.size())
      continue;
    found = &each;
    if (i > number)
      break;
  }
  return found;
}

/// As declared, outermost first. One that is not known is empty.
std::vector<std::string> Program::extentsOf(const Argument &argument) const {
  const clang::ASTContext &context = compiler.getASTContext();
  std::vector<std::string> extents;
  clang::QualType type = argument.type();
  if (type->isPointerType()) {
    extents.emplace_back();
    type = type->getPointeeType();
  }
  // A parameter's lengths are in terms of the others, and a variable can be asked for its own.
  for (std::string row = argument.name + (extents.empty() ? "" : "[0]");
       const clang::ArrayType *array = context.getAsArrayType(type);
       type = array->getElementType(), row += "[0]") {
    llvm::raw_string_ostream out(extents.emplace_back());
    const auto *variable = llvm::dyn_cast<clang::VariableArrayType>(array);
    if (const auto *fixed = llvm::dyn_cast<clang::ConstantArrayType>(array))
      out << fixed->getZExtSize();
    else if (variable != nullptr && !argument.position &&
             !(extents.size() == 1 && llvm::isa<clang::ParmVarDecl>(argument.variable)))
      out << "sizeof " << row << " / sizeof " << row << "[0]";
    else if (variable != nullptr && variable->getSizeExpr() != nullptr)
      variable->getSizeExpr()->printPretty(out, nullptr, context.getPrintingPolicy());
  }
  return extents;
}

std::string Program::bytesOf(const Argument &argument, const Clause *size) const {
  std::vector<std::string> extents = extentsOf(argument);
  if (size != nullptr && size->values.size() == extents.size() &&
      !elementOf(argument)->isVariablyModifiedType())
    extents.front() = size->values.front();
  else if (size != nullptr)
    extents = size->values;
  std::string bytes = concat(bytesOfNumber(argument), "L");
  for (const std::string &extent : extents)
    bytes += concat(" * (long)(", extent, ")");
  return llvm::is_contained(extents, "") ? "" : bytes;
}

std::string Program::sectionOf(const Argument &argument, const Clause &section, const Clause *size,
                               const Renaming &formals) const {
  std::vector<std::string> extents = extentsOf(argument);
  for (std::string &extent : extents)
    extent = rename(extent, formals);
  if (size != nullptr && extents.size() != section.values.size())
    extents = size->values;
  if (!section.shape.empty())
    extents.clear();
  for (const std::string &range : section.shape) {
    std::vector<std::string> parts = partsOfRange(range);
    extents.push_back(parts.size() > 1 ? concat("(", parts[1], ") - (", parts[0], ") + 1") : range);
  }
  if (extents.size() != section.values.size())
    throw Fault{section.name.where,
                concat("'", argument.name, "' has ", extents.size(),
                       " dimensions, but this section has ", section.values.size())};
  std::string words = concat("{", extents.size(), ", ", bytesOfNumber(argument));
  for (auto [range, extent] : llvm::zip(section.values, extents)) {
    std::vector<std::string> parts = partsOfRange(range);
    if (parts.size() == 1)
      parts.push_back(parts.front());
    parts.resize(3);
    if (extent.empty() && (parts[1].empty() || &extent != extents.data()))
      throw Fault{section.name.where,
                  concat("the shape of '", argument.name, "' is not known; add 'of {...}'")};
    for (const std::string &word :
         {parts[0].empty() ? "0" : parts[0], parts[1].empty() ? "(" + extent + ") - 1" : parts[1],
          parts[2].empty() ? "1" : parts[2], extent.empty() ? "0" : extent})
      words += concat(", (long)(", word, ")");
  }
  return words + "}";
}

std::string Program::declare(clang::QualType type, const std::string &name) const {
  std::string text;
  llvm::raw_string_ostream out(text);
  clang::PrintingPolicy policy = compiler.getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = true;
  type.print(out, policy, name);
  return text;
}

} // namespace aclang::frontend::hmpp
