#include "codegen/opencl/BodyWriter.h"

#include "codegen/opencl/TaskDrawing.h"
#include "ir/Build.h"
#include "ir/Limits.h"
#include "ir/Walk.h"
#include "ir/analysis/Jumps.h"
#include "ir/analysis/Places.h"

#include <llvm/Support/DJB.h>

namespace aclang::codegen::opencl {
using namespace ir;

namespace {

size_t bracketDepthOf(std::string_view text) {
  size_t open = 0;
  size_t most = 0;
  for (char each : text)
    if (each == '(' || each == '[')
      most = std::max(most, ++open);
    else if ((each == ')' || each == ']') && open > 0)
      --open;
  return most;
}

} // namespace

image::Failure failureOf(const Fail &fail, const Location &location) {
  image::Failure failure{0, location ? *location.file : "", location.line, fail.message};
  // With no folder in the code, a program that moves still finds its kernels in the cache.
  std::string_view name = std::string_view(failure.file).substr(failure.file.rfind('/') + 1);
  failure.code = llvm::djbHash(concat(name, ":", failure.line, fail.message)) | 1U;
  return failure;
}

/// The 32-bit functions are in OpenCL's core language, and the 64-bit ones in an extension.
std::string BodyWriter::atomicFunction(const Type &type, std::string_view operation) const {
  return concat(type.bits() == 64 && isOpenCL() ? "atom_" : "atomic_", operation);
}

std::string_view BodyWriter::fence() const {
  return isOpenCL() ? "mem_fence(CLK_GLOBAL_MEM_FENCE);" : "fence();";
}

void BodyWriter::writeLine(const std::string &text) {
  if (bracketDepthOf(text) > deepestBrackets)
    throw UserError(sourceLine, "this expression nests more deeply than drivers can parse; give "
                                "names to parts of it");
  if (debugPath && sourceLine && sourceLine.line > 0)
    out += concat("#line ", sourceLine.line, " ", quoted(debugPath(*sourceLine.file)), "\n");
  out += concat(std::string(2 * depth, ' '), text, "\n");
}

std::string BodyWriter::run() {
  hasLabels = contains<Label, Case, Fail>(instance.function->body);
  indented(instance.function->body);
  return std::move(out);
}

void BodyWriter::indented(const Block &block) {
  ++depth;
  const For *previous = nullptr;
  for (const Stmt &stmt : block) {
    location = stmt.location;
    if (location)
      sourceLine = location;
    if (const auto *loop = stmt.as<For>()) {
      if (isOpenCL() && previous != nullptr && previous->step > loop->step &&
          same(previous->end, loop->begin))
        line("ACLANG_REMAINDER");
      previous = loop;
    }
    std::visit([&](const auto &node) { write(node); }, stmt.node);
  }
  --depth;
}

void BodyWriter::braced(const std::string &head, const Block &block) {
  line(head, " {");
  indented(block);
  line("}");
}

std::string BodyWriter::labelName(const std::string &label) {
  auto [entry, isNew] = labels.try_emplace(label);
  if (isNew)
    entry->second = exprs.freshName(safeName(label.substr(0, label.find('.'))));
  return entry->second;
}

void BodyWriter::write(const Decl &decl) {
  std::string declaration = exprs.declare(decl.variable);
  if (decl.variable->alignment != 0)
    declaration += concat(" __attribute__((aligned(", decl.variable->alignment, ")))");
  hasLocalMemory |= decl.variable->storage == Storage::Local;
  const char *local = isOpenCL() ? "local " : "__shared__ ";
  // C++ lets no jump pass an initializer.
  bool isSplit = decl.init && hasLabels && !isOpenCL();
  line(decl.variable->storage == Storage::Local ? local : "", declaration,
       decl.init && !isSplit ? " = " + exprs.stored(use(decl.variable), exprs.converted(decl.init))
                             : "",
       ";");
  if (isSplit)
    write(Assign{use(decl.variable), decl.init});
}

void BodyWriter::write(const Assign &assign) {
  line(exprs.assignment(assign.target, assign.value), ";");
}

void BodyWriter::write(const Call &call) {
  std::string arguments;
  for (const Expr &argument : call.arguments)
    arguments += (arguments.empty() ? "" : ", ") + exprs.converted(argument);
  std::string text = concat(calleeName(*instance.callees.at(&call)), "(", arguments, ")");
  line(call.result ? concat(exprs.place(call.result), " = ", exprs.stored(call.result, text))
                   : text,
       ";");
}

void BodyWriter::write(const If &branch) {
  line("if (", exprs.value(branch.condition), ") {");
  const If *last = &branch;
  indented(last->then);
  while (const Stmt *next = last->elseIf()) {
    last = next->as<If>();
    line("} else if (", exprs.value(last->condition), ") {");
    indented(last->then);
  }
  if (!last->otherwise.empty()) {
    line("} else {");
    indented(last->otherwise);
  }
  line("}");
}

/// PoCL skips a branch that ends a loop with barriers, for all work-items, if one does not take it.
void BodyWriter::writeLoop(const std::string &head, const Block &body) {
  line(head, " {");
  indented(body);
  if (isOpenCL() && std::ranges::any_of(body, &Stmt::is<Barrier>) && !body.back().is<Barrier>() &&
      !exitsOf(body).continues)
    line("  ACLANG_END_OF_ROUND");
  line("}");
}

void BodyWriter::write(const For &loop) {
  Expr counter = use(loop.counter);
  std::string declaration = exprs.declare(loop.counter);
  writeLoop(concat("for (", declaration, " = ", exprs.converted(loop.begin), "; ",
                   exprs.value(lt(counter, loop.end)), "; ",
                   exprs.assignment(counter, plus(counter, loop.step)), ")"),
            loop.body);
}

void BodyWriter::write(const While &loop) {
  std::string step;
  for (const Stmt &stmt : loop.step)
    step += (step.empty() ? "" : ", ") +
            exprs.assignment(stmt.as<Assign>()->target, stmt.as<Assign>()->value);
  std::string condition = exprs.value(loop.condition);
  writeLoop(step.empty() ? concat("while (", condition, ")")
                         : concat("for (; ", condition, "; ", step, ")"),
            loop.body);
}

void BodyWriter::write(const Switch &choice) {
  braced(concat("switch (", exprs.value(choice.value), ")"), choice.body);
}

void BodyWriter::write(const Case &label) {
  line(label.value ? "case " + exprs.value(label.value) : "default", ":;");
}

void BodyWriter::write(const Label &label) { line(labelName(label.name), ":;"); }
void BodyWriter::write(const Goto &jump) { line("goto ", labelName(jump.label), ";"); }
void BodyWriter::write(const Break &) { line("break;"); }
void BodyWriter::write(const Continue &) { line("continue;"); }

void BodyWriter::write(const Barrier &) {
  if (!isOpenCL())
    return line(exprs.dialect() == Dialect::Cuda ? "__syncthreads();" : "aclang_item.barrier();");
  line("barrier(", hasLocalMemory ? "CLK_LOCAL_MEM_FENCE | " : "", "CLK_GLOBAL_MEM_FENCE);");
}

void BodyWriter::write(const Hint &hint) {
  if (exprs.dialect() == Dialect::Host)
    return;
  if (hint.advice == Advice::Prefetch)
    line("ACLANG_PREFETCH(", exprs.value(hint.value), ");");
  else if (hint.advice == Advice::Independent)
    out += "#ifdef INTELFPGA_CL\n#pragma ivdep\n#elif defined(__xilinx__)\n"
           "__attribute__((xcl_pipeline_loop))\n#endif\n";
  else
    line("#pragma unroll", hint.value ? concat(" ", hint.value->integer) : "");
}

/// SPIR for PoCL loses its fences, and then the atomic operation stands in.
void BodyWriter::write(const Fence &) {
  line(fence());
  if (isOpenCL())
    line("atomic_add(control + 24, 0);");
}

/// The work-item stops, unless others would then wait for it in vain.
void BodyWriter::write(const Fail &fail) {
  line("atomic_cmpxchg(control + ", image::failureWord, ", 0, ", failureOf(fail, location).code,
       "U);");
  if (!isInCritical && !contains<Barrier>(instance.function->body))
    line(endOfTask.empty() ? "return" : "goto " + endOfTask, ";");
}

void BodyWriter::write(const Return &exit) {
  line("return", exit.value ? " " + exprs.converted(exit.value) : "", ";");
}

void BodyWriter::write(const Print &print) {
  std::string arguments;
  for (const Expr &argument : print.arguments)
    arguments += ", " + exprs.value(argument);
  line("printf(", quoted(print.format), arguments, ");");
}

void BodyWriter::write(const Atomic &atomic) {
  const Type &type = atomic.old->type;
  Space space = spaces.ofPlace(instance, atomic.target);
  if (space == Space::Private || space == Space::Constant) {
    write(Decl{atomic.old, atomic.target});
    if (atomic.update)
      write(Assign{atomic.target, atomic.update});
    return;
  }
  if (isMisaligned(atomic.target))
    throw UserError(sourceLine,
                    concat("an atomic operation on '", ir::nameOf(atomic.target),
                           "' is not possible, because its packed struct misaligns it"));
  const Expr &update = atomic.update;
  if (update && type.isInt() && type.bits() >= 32 && (update->is(Op::Add) || update->is(Op::Sub)) &&
      update->operands[0]->variable == atomic.old && !mentions(update->operands[1], atomic.old))
    return line(exprs.declare(atomic.old), " = ", atomicFunction(type, nameOf(update->op)), "(",
                exprs.value(addressOf(atomic.target)), ", ", exprs.value(update->operands[1]),
                ");");
  writeCompareAndSwap(atomic);
}

/// A value narrower than 32 bits is swapped as part of the word that holds it.
void BodyWriter::writeCompareAndSwap(const Atomic &atomic) {
  const Type &type = atomic.old->type;
  bool isNarrow = type.bits() < 32;
  std::string word = type.bits() == 64 ? "ulong" : "uint";
  std::string typeName = Declarations(exprs.dialect()).declare(type);
  std::string address = exprs.value(addressOf(atomic.target));
  std::string pointer = exprs.freshName("word");
  std::string seen = exprs.freshName("seen");
  std::string expected = exprs.freshName("expected");
  std::string shift = concat("(uint)((ulong)", address, " % 4 * 8)");

  line(exprs.declare(atomic.old), ";");
  std::string pointee = concat(isOpenCL() ? "volatile global " : "volatile ", word);
  line(pointee, " *", pointer, " = (", pointee, " *)",
       isNarrow ? concat("((ulong)", address, " & ~3UL)") : address, ";");
  line("for (", word, " ", seen, " = ",
       isOpenCL()
           ? concat("ACLANG_PEEK(", atomicFunction(type, "add"), ", ", pointer, ", ", word, ")")
           : "*" + pointer,
       ";;) {");
  ++depth;
  line(exprs.nameOf(atomic.old), " = ",
       isNarrow ? concat("(", typeName, ")(", seen, " >> ", shift, ")")
                : concat("as_", typeName, "(", seen, ")"),
       ";");
  if (atomic.update) {
    std::string update = concat("(", typeName, ")(", exprs.value(atomic.update), ")");
    std::string mask = concat((1U << (type.bits() % 32)) - 1, "U");
    line(word, " ", expected, " = ", seen, ";");
    line(seen, " = ", atomicFunction(type, "cmpxchg"), "(", pointer, ", ", expected, ", ",
         isNarrow ? concat("(", expected, " & ~(", mask, " << ", shift, ")) | ((", update, " & ",
                           mask, ") << ", shift, ")")
                  : concat("as_", word, "(", update, ")"),
         ");");
    line("if (", seen, " == ", expected, ")");
  }
  line(atomic.update ? "  " : "", "break;");
  --depth;
  line("}");
}

void BodyWriter::write(const Critical &critical) {
  // All critical sections share one lock, so an inner one already holds it.
  if (isInCritical)
    return braced("", critical.body);
  // The holder releases inside the loop: work-items in lockstep could not wait for it outside.
  std::string done = exprs.freshName("done");
  line("for (bool ", done, " = false; !", done, ";) {");
  line("  if (atomic_cmpxchg(control + 16, 0, 1) == 0) {");
  line("    ", fence());
  ++depth;
  isInCritical = true;
  indented(critical.body);
  isInCritical = false;
  --depth;
  line("    ", fence());
  line("    atomic_xchg(control + 16, 0);");
  line("    ", done, " = true;");
  line("  }");
  line("}");
}

void BodyWriter::write(const Tasks &tasks) {
  std::string count = exprs.converted(tasks.count);
  // Every task must still be drawn after a failure, for the counter to return to zero.
  if (contains<Fail>(tasks.body))
    endOfTask = exprs.freshName("end_of_task");
  std::string draw = concat("aclang_take_task(control, ", count, ", aclang_items)");
  if (!isOpenCL()) {
    draw = "aclang_item.drawTask()";
  } else if (!drawsInOrder(tasks.body)) {
    line("uint aclang_emptied = 0;");
    draw =
        concat("aclang_take_near(control, ", count, ", aclang_items, aclang_at, &aclang_emptied)");
  }
  line("for (", exprs.declare(tasks.task), "; (", exprs.nameOf(tasks.task), " = ", draw, ") < ",
       count, ";) {");
  indented(tasks.body);
  if (!endOfTask.empty())
    line(std::exchange(endOfTask, ""), ":;");
  line("}");
}

} // namespace aclang::codegen::opencl
