#pragma once

#include "codegen/opencl/ExprWriter.h"
#include "image/Image.h"

namespace aclang::codegen::opencl {

image::Failure failureOf(const ir::Fail &fail, const ir::Location &location);

/// For -g: a source file's path as the kernels are to name it. Empty without -g.
using DebugPath = std::function<std::string(const std::string &)>;

/// Writes the statements of one function instance.
class BodyWriter {
public:
  using CalleeName = std::function<std::string(const Instance &)>;

  BodyWriter(ExprWriter &exprs, const AddressSpaces &spaces, const Instance &instance,
             const DebugPath &debugPath, CalleeName calleeName)
      : exprs(exprs), spaces(spaces), instance(instance), debugPath(debugPath),
        calleeName(std::move(calleeName)), sourceLine(instance.function->location) {}

  std::string run();

private:
  template <class... Parts> void line(const Parts &...parts) { writeLine(concat(parts...)); }
  void writeLine(const std::string &text);
  bool isOpenCL() const { return exprs.dialect() == Dialect::OpenCL; }
  std::string atomicFunction(const ir::Type &type, std::string_view operation) const;
  std::string_view fence() const;
  void indented(const ir::Block &block);
  void braced(const std::string &head, const ir::Block &block);
  void writeLoop(const std::string &head, const ir::Block &body);
  std::string labelName(const std::string &label);

  void write(const ir::Decl &decl);
  void write(const ir::Assign &assign);
  void write(const ir::Call &call);
  void write(const ir::If &branch);
  void write(const ir::For &loop);
  void write(const ir::While &loop);
  void write(const ir::Switch &choice);
  void write(const ir::Case &label);
  void write(const ir::Label &label);
  void write(const ir::Goto &jump);
  void write(const ir::Break &);
  void write(const ir::Continue &);
  void write(const ir::Return &exit);
  void write(const ir::Atomic &atomic);
  void write(const ir::Print &print);
  void write(const ir::Barrier &);
  void write(const ir::Fence &);
  void write(const ir::Hint &hint);
  void write(const ir::Fail &fail);
  void write(const ir::Critical &critical);
  void write(const ir::Tasks &tasks);
  template <class Node> void write(const Node &) {
    ir::internalError(concat("'", Node::keyword, "' reached OpenCL C"));
  }
  void writeCompareAndSwap(const ir::Atomic &atomic);

  ExprWriter &exprs;
  const AddressSpaces &spaces;
  const Instance &instance;
  const DebugPath &debugPath;
  CalleeName calleeName;
  /// Of the latest statement that had one.
  ir::Location sourceLine;
  std::map<std::string, std::string> labels;
  std::string out;
  size_t depth = 0;
  bool hasLocalMemory = false;
  bool hasLabels = false;
  bool isInCritical = false;
  /// The label to which a failure inside a task jumps.
  std::string endOfTask;
  ir::Location location;
};

} // namespace aclang::codegen::opencl
