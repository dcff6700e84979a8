#pragma once

#include "codegen/PlanWriter.h"
#include "codegen/opencl/BodyWriter.h"

namespace aclang::codegen::opencl {

/// Collects kernels, with all that they use, into one program, by default of OpenCL C 1.2.
class ProgramWriter {
public:
  ProgramWriter(const ir::Functions &functions, bool allowsContraction,
                Dialect dialect = Dialect::OpenCL, DebugPath debugPath = {})
      : functions(functions), allowsContraction(allowsContraction), debugPath(std::move(debugPath)),
        declarations(dialect) {}

  /// The result lacks its program number.
  image::Kernel add(const Kernel &kernel);
  std::string text(const image::Program &features) const;

private:
  std::string define(const AddressSpaces &spaces, const Instance &instance, image::Kernel &kernel);

  const ir::Functions &functions;
  bool allowsContraction;
  DebugPath debugPath;
  Declarations declarations;
  ir::Names names;
  /// From a function's text to its name, so that kernels share the instances that they can.
  std::map<std::string, std::string> defined;
  std::string code;
};

} // namespace aclang::codegen::opencl
