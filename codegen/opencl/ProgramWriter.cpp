#include "codegen/opencl/ProgramWriter.h"

#include "codegen/opencl/Helpers.h"
#include "codegen/opencl/KernelSignature.h"
#include "codegen/opencl/TaskDrawing.h"
#include "ir/Build.h"
#include "ir/Link.h"
#include "ir/Variants.h"
#include "ir/Walk.h"
#include "ir/analysis/Effects.h"

namespace aclang::codegen::opencl {
using namespace ir;

namespace {

/// Breaks a long parameter list into lines.
std::string joinParameters(const std::vector<std::string> &parameters) {
  constexpr size_t width = 90;
  std::string text;
  size_t column = width / 2;
  for (const std::string &parameter : parameters) {
    bool breaks = !text.empty() && column + parameter.size() > width;
    if (!text.empty())
      text += breaks ? ",\n    " : ", ";
    column = (breaks ? 0 : column) + parameter.size() + 2;
    text += parameter;
  }
  return text.empty() ? "void" : text;
}

std::string kernelHead(Dialect dialect, std::optional<int64_t> groupSize) {
  if (dialect == Dialect::Host)
    return "static void ";
  if (dialect == Dialect::Cuda)
    return concat("static __global__ void ",
                  groupSize ? concat("__launch_bounds__(", *groupSize, ")\n") : "");
  return concat(
      groupSize ? concat("__attribute__((reqd_work_group_size(", *groupSize, ", 1, 1)))\n") : "",
      "kernel void ");
}

/// Any other function that needs its kernel has been inlined.
void refuseKernelFeatures(const Function &function) {
  if (usesKernelFeatures(function.body))
    throw UserError(function.location,
                    "a user-defined reduction cannot use directives, OpenMP routines, "
                    "'assert', global variables or indirect calls on a device");
}

} // namespace

std::string ProgramWriter::define(const AddressSpaces &spaces, const Instance &instance,
                                  image::Kernel &kernel) {
  const Function &function = *instance.function;
  refuseKernelFeatures(function);
  ExprWriter exprs(declarations, spaces, instance);
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size());
  for (const Var &parameter : function.parameters)
    parameters.push_back(exprs.declare(parameter));
  std::string body = BodyWriter(exprs, spaces, instance, debugPath, [&](const Instance &callee) {
                       return define(spaces, callee, kernel);
                     }).run();
  kernel.followsPointers |= exprs.followsPointers();

  auto definition = [&](const std::string &name) {
    std::string declarator = concat(name, "(", joinParameters(parameters), ")");
    return concat(declarations.fileScope(),
                  declarations.declare(function.result, declarator, instance.result), " {\n", body,
                  "}\n\n");
  };
  auto [entry, isNew] = defined.try_emplace(definition(function.name));
  if (isNew) {
    // The prefix keeps it apart from OpenCL's own functions, and from every variable.
    entry->second = names.fresh("aclang_" + function.name);
    code += definition(entry->second);
  }
  return entry->second;
}

image::Kernel ProgramWriter::add(const Kernel &kernel) {
  // PoCL compiles three copies of whatever asks for a work-item's position, and of all that it
  // inlines there. So a kernel that draws tasks only passes its position to a function.
  Function function = kernel.function;
  bool isSplit = declarations.dialect == Dialect::OpenCL && contains<Tasks>(function.body);
  if (isSplit) {
    expect(kernel.groupSize == 1, "tasks are drawn by groups of one");
    Var group = function.parameters.emplace_back(makeVariable("group", Type::int64()));
    rewrite(function.body, [&](const Expr &expr) -> Expr {
      return expr->is(Op::GroupId) ? use(group) : expr->is(Op::LocalId) ? int64(0) : nullptr;
    });
  }
  image::Kernel entry;
  entry.name = names.fresh(function.name + (kernel.variant.empty() ? "" : "_" + kernel.variant));
  entry.takesControl = contains<Tasks, Critical, Fail, Fence>(function.body);
  auto asksFor = [&](Op op) {
    return containsExpr(function.body, [&](const Expr &expr) { return expr->is(op); });
  };
  entry.ignoresGroups = asksFor(Op::ItemId) && !asksFor(Op::GroupId) && !asksFor(Op::LocalId) &&
                        !contains<Barrier>(function.body);
  walk(function.body, [&](const Stmt &stmt) {
    if (const auto *fail = stmt.as<Fail>())
      entry.failures.push_back(failureOf(*fail, stmt.location));
  });

  AddressSpaces spaces(function, functions);
  ExprWriter exprs(declarations, spaces, spaces.kernel());
  entry.packsNumbers = isSplit && isWorthPacking(kernel.function.parameters);
  auto [parameters, prologue] = signatureOf(
      kernel.function.parameters, entry, kernel.hasPointersApart && !isSplit, declarations, exprs);
  std::vector<std::string> bodyParameters;
  std::vector<std::string> arguments;
  for (const Var &parameter : function.parameters) {
    std::string declaration = exprs.declare(parameter);
    bodyParameters.push_back(
        kernel.hasPointersApart && parameter->type.isPointer()
            ? declarations.declare(parameter->type, "restrict " + exprs.nameOf(parameter))
            : declaration);
    bool isGroup = isSplit && parameter == function.parameters.back();
    arguments.push_back(isGroup ? "get_group_id(0)" : exprs.nameOf(parameter));
  }
  std::string body =
      BodyWriter(exprs, spaces, spaces.kernel(), debugPath, [&](const Instance &callee) {
        return define(spaces, callee, entry);
      }).run();
  entry.followsPointers |= exprs.followsPointers();

  // With no folder in the text, a program that moves still finds its kernels in the cache.
  if (const Location &where = function.location)
    code += concat("// ", quoted(where.file->substr(where.file->rfind('/') + 1)), ", line ",
                   where.line, "\n");
  std::string rest;
  if (isSplit) {
    std::string name = names.fresh("aclang_" + entry.name);
    bodyParameters.emplace_back("global uint *control, long aclang_items");
    arguments.emplace_back("control, get_global_size(0)");
    if (body.find("aclang_take_near(") != std::string::npos) {
      bodyParameters.emplace_back("uint aclang_at");
      arguments.emplace_back("aclang_home(control)");
    }
    // PoCL's printf crashes in a function that is not inlined.
    std::string head =
        concat(mayPrint(function.body, functions) ? "" : "__attribute__((noinline))\n",
               kernel.variant == vectorVariant(64) ? "ACLANG_WIDE\n" : "", "static void ", name,
               "(", joinParameters(bodyParameters), ")");
    code += head + ";\n";
    rest = concat(head, " {\n", body, "}\n\n");
    body = concat("  ", name, "(", joinParameters(arguments), ");\n");
  }
  code += concat(
      kernelHead(declarations.dialect, entry.ignoresGroups ? std::nullopt : kernel.groupSize),
      entry.name, "(", joinParameters(parameters), ") {\n", prologue, body, "}\n\n", rest);
  return entry;
}

std::string ProgramWriter::text(const image::Program &features) const {
  if (declarations.dialect != Dialect::OpenCL)
    return concat(helperFunctionsFor(code, declarations.fileScope()), declarations.text(), code);
  return concat(features.needsDouble ? "#pragma OPENCL EXTENSION cl_khr_fp64 : enable\n" : "",
                features.needsWideAtomics
                    ? "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable\n"
                    : "",
                "#pragma OPENCL FP_CONTRACT ", allowsContraction ? "ON" : "OFF", "\n\n",

                helpersFor(code), declarations.text(), taskFunctionsFor(code), code);
}

} // namespace aclang::codegen::opencl
