#pragma once

#include "image/Image.h"

#include <set>

namespace aclang::codegen {

/// The programs that turn OpenCL C into SPIR, and SPIR into SPIR-V.
struct SpirTools {
  std::string clang;
  std::string translator;
};

/// Derives the wanted forms of each program from its source, and drops the source unless it is
/// wanted too. Throws UserError if a tool is missing or fails.
void deriveFormats(std::vector<image::Program> &programs, const std::set<image::Format> &formats,
                   const SpirTools &tools);

} // namespace aclang::codegen
