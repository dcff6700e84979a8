// Call sites and regions.
#include "clang-ext/hmpp/HostCode.h"

#include "clang-ext/hmpp/Codelets.h"
#include "clang-ext/pragmas/OuterVariables.h"
#include "image/Hmpp.h"
#include "ir/Diagnostics.h"

#include <clang/AST/ASTContext.h>
#include <clang/Frontend/CompilerInstance.h>
#include <llvm/ADT/StringExtras.h>

namespace aclang::frontend::hmpp {
using namespace image::hmpp;
using pragmas::CodeWriter;
using pragmas::Token;
using pragmas::Tokens;
namespace tok = clang::tok;

namespace {

/// The text around one `kernels` construct.
class Offload {
public:
  /// `formals` renames a codelet's parameters to the variables that hold the arguments.
  Offload(Program &program, const Directive &directive, const Directive &declaration,
          const CodeWriter &code, const std::vector<Argument> &arguments, Renaming formals)
      : program(program), directive(directive), code(code), formals(std::move(formals)) {
    const Clause *asynchronous = directive.find("asynchronous");
    // What the runtime cannot keep on the device must be back when the call returns.
    isAsynchronous =
        asynchronous != nullptr && asynchronous->isOn() &&
        llvm::all_of(arguments, [&](const Argument &each) {
          return each.isData() ? isSized(each) : each.type()->isScalarType() && each.position;
        });
    for (const Argument &argument : arguments)
      if (argument.isData())
        add(argument);
    if (isAsynchronous)
      clauses += concat(" async(", queueOf(program.runtimeNameOfGroup(directive)), ")");
    if (const Directive *group = program.groupOf(directive))
      addConditions(*group, false);
    addConditions(declaration, true);
    if (&directive != &declaration)
      addConditions(directive, false);
  }

  /// Starts a `kernels` construct.
  void writeDirective(CodeWriter &out, const std::string &more = "") const {
    size_t name = out.tokens.size() + 1;
    out.writeOpenACC(concat(computeSpelling.data(), clauses, more));
    out.tokens[name].setIdentifierInfo(
        program.compiler.getPreprocessor().getIdentifierInfo("kernels"));
  }

  /// In the caller's scope.
  std::string setup;
  std::string begins;
  std::string ends;
  std::vector<std::string> conditions;

private:
  const Clause *property(const Argument &argument, llvm::StringRef name) const {
    return Program::property(directive, argument, name);
  }

  bool isOn(const Argument &argument, llvm::StringRef name) const {
    return property(argument, name) != nullptr && property(argument, name)->isOn();
  }

  std::string bytesOf(const Argument &argument) const {
    const Clause *size = property(argument, "size");
    bool isCallers =
        llvm::any_of(directive.clauses, [&](const Clause &each) { return &each == size; });
    std::string bytes = program.bytesOf(argument, size);
    return isCallers ? bytes : rename(bytes, formals);
  }

  bool isSized(const Argument &argument) const {
    return !bytesOf(argument).empty() ||
           program.sizedSlots.contains(program.slotOf(directive, argument));
  }

  void addConditions(const Directive &source, bool namesFormals) {
    if (const Clause *condition = source.find("cond"))
      conditions.push_back(
          "(" + rename(condition->values.front(), namesFormals ? formals : Renaming()) + ")");
    if (const Clause *classes = source.find("runson"))
      conditions.push_back(runtimeCall(code, RunsOn, llvm::join(classes->values, ":")) + " != 0");
  }

  long flagsOf(const Argument &argument) const {
    const clang::ASTContext &context = argument.variable->getASTContext();
    clang::QualType type = argument.type();
    bool isConstant =
        context.getBaseElementType(type->isPointerType() ? type->getPointeeType() : type)
            .isConstQualified();
    const Clause *io = property(argument, "io");
    std::string direction = io != nullptr ? io->values.front() : "inout";
    long flags = (direction.starts_with("in") ? long{In} : 0) |
                 (direction.ends_with("out") && !isConstant ? long{Out} : 0);
    const Clause *transfer = property(argument, "transfer");
    bool isResident = argument.label.empty() && argument.declaration != nullptr;
    bool movesAtCall =
        (transfer != nullptr ? llvm::is_contained({"atcall", "auto"}, transfer->values.front())
                             : !isResident) &&
        !isOn(argument, "noupdate") && !isOn(argument, "const");
    if (movesAtCall && (flags & In) != 0 && !isOn(argument, "advancedload"))
      flags |= Loads;
    if (movesAtCall && (flags & Out) != 0)
      flags |= Stores | (isAsynchronous ? long{Later} : 0);
    bool mustBeKept = !movesAtCall || isAsynchronous || isOn(argument, "advancedload") ||
                      property(argument, "section") != nullptr;
    if (!isSized(argument) && (mustBeKept || argument.label.empty()))
      throw Fault{directive.name.where,
                  concat("the size of '", argument.name, "' cannot be found; ",
                         argument.label.empty() ? "declare it 'resident', with" : "add", " args[",
                         argument.label.empty() ? "::" : "", argument.name, "].size={...}")};
    return flags | (mustBeKept || program.keepsData(directive) ? long{Kept} : 0) |
           (argument.position ? 0 : long{Fixed}) |
           (property(argument, "size") != nullptr ? long{Sized} : 0);
  }

  void add(const Argument &argument) {
    const std::string &name = argument.name;
    clang::QualType type = argument.type();
    bool isArray = type->isPointerType() || type->isArrayType();
    long flags = flagsOf(argument);
    std::string bytes = bytesOf(argument);
    std::string size = concat("hmpp_", name, "_bytes");
    setup += concat("\nlong ", size, " = ", bytes.empty() ? "-1" : bytes, ";");
    std::string section = "0";
    if (const Clause *given = property(argument, "section")) {
      section = concat("hmpp_", name, "_section");
      setup += concat(
          "\nconst long ", section,
          "[] = ", program.sectionOf(argument, *given, property(argument, "size"), formals), ";");
    }
    std::string host = argument.position ? formals.at(name) : (isArray ? "" : "&") + name;
    auto call = [&](long action) {
      return runtimeCall(code, action | flags, program.slotOf(directive, argument),
                         concat(host, ", &", size, ", ", section)) +
             ";";
    };
    begins += concat("\n", argument.position ? concat(name, " = (__typeof__(", name, "))") : "",
                     call(Begin));
    ends += "\n" + call(End);
    if (!isSized(argument))
      return;
    const char *clause = (flags & In) != 0    ? ((flags & Out) != 0 ? "copy" : "copyin")
                         : (flags & Out) != 0 ? "copyout"
                                              : "create";
    std::string item = name;
    if (type->isVoidPointerType()) {
      setup += concat("\nconst char *hmpp_", name, "_data;");
      begins += concat("\nhmpp_", name, "_data = (const char *)", name, ";");
      item = concat("hmpp_", name, "_data[0:", size, "]");
    } else if (isArray) {
      item += concat("[0:", size, " > 0 ? ", size, " / (long)sizeof *", name, " : 0]");
    }
    clauses += concat(" ", clause, "(", item, ")");
    if (argument.label.empty() && type->isPointerType())
      clauses += concat(" copyin(", name, ")");
  }

  Program &program;
  const Directive &directive;
  const CodeWriter &code;
  Renaming formals;
  bool isAsynchronous = false;
  std::string clauses;
};

void addGlobals(const Program &program, const Directive &user,
                const std::vector<const clang::VarDecl *> &used, std::vector<Argument> &arguments) {
  std::vector<Argument> globals = program.residentsOf(user);
  for (const clang::VarDecl *variable : used)
    globals.push_back({variable->getMostRecentDecl(), variable->getNameAsString()});
  for (const Argument &global : globals) {
    const clang::ValueDecl *visible =
        pragmas::findVariable(program.compiler.getSema(), global.name);
    bool isHidden =
        visible == nullptr || visible->getCanonicalDecl() != global.variable->getCanonicalDecl();
    if (isHidden && llvm::is_contained(used, global.variable->getCanonicalDecl()))
      throw Fault{user.name.where, concat("the codelet uses the global '", global.name,
                                          "', which that name does not mean here")};
    if (!isHidden &&
        llvm::none_of(arguments, [&](const Argument &each) { return each.name == global.name; }))
      arguments.push_back(global);
  }
}

/// Whether the function is the one that the call names.
bool isCalled(const clang::FunctionDecl &function, Tokens call) {
  Tokens name = call.take_until([](const Token &each) { return each.is(tok::l_paren); });
  return name.back().getIdentifierInfo() == function.getIdentifier();
}

} // namespace

std::vector<Token> writeCall(Program &program, const Directive &callsite) {
  clang::Preprocessor &preprocessor = program.compiler.getPreprocessor();
  const Directive &codelet = program.declarationOf(callsite, callsite.label);
  std::vector<Argument> parameters = program.parametersOf(codelet, callsite.label.where);
  const clang::FunctionDecl &function = program.functionOf(codelet, callsite.label.where);
  pragmas::StatementReader call(preprocessor);
  std::optional<std::vector<Tokens>> actuals = argumentsOfCall(call.tokens);
  clang::SourceLocation start =
      call.tokens.empty() ? callsite.begin : call.tokens.front().getLocation();
  if (!actuals || !isCalled(function, call.tokens))
    throw Fault{start, concat("the call site of '", codelet.label.text, "' must be a call of '",
                              function.getNameAsString(), "', and nothing more")};
  if (actuals->size() != parameters.size())
    throw Fault{start, concat("the codelet '", codelet.label.text, "' takes ", parameters.size(),
                              " arguments, but this call has ", actuals->size())};
  std::vector<Argument> arguments = parameters;
  addGlobals(program, callsite, globalsOf(function), arguments);
  Program::checkSelectors(codelet, arguments);
  Program::checkSelectors(callsite, arguments);
  for (const Directive *map : program.declared(callsite, "map"))
    for (const Clause &clause : map->clauses)
      for (const Selector &selector : clause.arguments)
        if (selector.label.text == codelet.label.text)
          program.resolve(*map, selector);

  CodeWriter code(preprocessor, {callsite.begin, call.tokens.back().getLocation()});
  Renaming formals;
  std::string copies;
  std::vector<std::string> names;
  for (auto [parameter, actual] : llvm::zip(parameters, *actuals)) {
    clang::QualType type = parameter.variable->getType().getUnqualifiedType();
    if (const auto *decayed = llvm::dyn_cast<clang::DecayedType>(type.getTypePtr()))
      type = decayed->getDecayedType().getUnqualifiedType();
    formals[parameter.name] = "hmpp_" + parameter.name;
    code.write(concat("\n", rename(program.declare(type, parameter.name), formals), " = ("));
    code.write(actual);
    code.write(");");
    copies +=
        concat("\n", program.declare(type, parameter.name), " = ", formals[parameter.name], ";");
    names.push_back(parameter.name);
  }
  Offload offload(program, callsite, codelet, code, arguments, formals);
  std::string callee = pragmas::spell(
      preprocessor,
      Tokens(call.tokens).take_until([](const Token &each) { return each.is(tok::l_paren); }));
  std::string plainCall = concat(callee, "(", llvm::join(names, ", "), ");");
  code.write(
      concat(offload.setup,
             offload.conditions.empty()
                 ? ""
                 : "\nint hmpp_offloads = " + llvm::join(offload.conditions, " && ") + ";",
             "\n{", copies,
             offload.conditions.empty() ? "" : "\nif (!hmpp_offloads) " + plainCall + " else {",
             offload.begins));
  offload.writeDirective(code);
  code.write(concat("\n{ ", plainCall, " }", offload.ends, offload.conditions.empty() ? "" : " }",
                    " } }"));
  code.write(call.lookahead);
  return code.tokens;
}

std::vector<Token> writeRegion(Program &program, const Directive &region) {
  clang::Preprocessor &preprocessor = program.compiler.getPreprocessor();
  clang::Sema &sema = program.compiler.getSema();
  pragmas::StatementReader body(preprocessor);
  if (body.tokens.empty())
    throw Fault{region.name.where, "a region needs a statement"};
  const Clause *privates = region.find("private");
  std::vector<Argument> arguments = program.residentsOf(region);
  std::string more;
  for (const auto &[variable, mayChange] : pragmas::outerVariablesOf(sema, body.tokens)) {
    Argument argument{variable, variable->getNameAsString(), region.label.text, std::nullopt,
                      &region};
    if (privates != nullptr && llvm::is_contained(privates->values, argument.name))
      more += variable->getType()->isScalarType() ? "" : concat(" create(", argument.name, ")");
    else if (llvm::none_of(arguments,
                           [&](const Argument &each) { return each.name == argument.name; }))
      arguments.push_back(argument);
  }
  for (const std::string &name :
       privates != nullptr ? privates->values : std::vector<std::string>())
    if (pragmas::findVariable(sema, name) == nullptr)
      throw Fault{privates->name.where, concat("'", name, "' is not a variable")};
  Program::checkSelectors(region, arguments);

  CodeWriter code(preprocessor, region.begin);
  Offload offload(program, region, region, code, arguments, {});
  bool hasCondition = !offload.conditions.empty();
  auto onDevice = [&](const std::string &text) {
    return hasCondition ? "\nif (hmpp_offloads) {" + text + " }" : text;
  };
  code.write(concat(
      offload.setup,
      hasCondition ? "\nint hmpp_offloads = " + llvm::join(offload.conditions, " && ") + ";" : "",
      onDevice(offload.begins)));
  offload.writeDirective(code, more + (hasCondition ? " if(hmpp_offloads)" : ""));
  code.write("\n{");
  code.write(body.tokens);
  std::string ends = onDevice(offload.ends);
  code.range = body.tokens.back().getLocation();
  code.write(" }" + ends + " }");
  code.write(body.lookahead);
  return code.tokens;
}

} // namespace aclang::frontend::hmpp
