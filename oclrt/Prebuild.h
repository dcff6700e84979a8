#pragma once

#include "image/Image.h"

/// PoCL compiles one kernel at a time in a process. A second process can fill the kernel cache
/// meanwhile, on a core that would be idle. Nothing waits for it or depends on it.
namespace aclang::oclrt {

struct PrebuildRequest {
  std::string device;
  image::Format format = image::Format::Source;
  std::vector<std::string> programs;
};

/// Returns whether the other process took the request.
bool startPrebuilding(const PrebuildRequest &request);

/// The other process's side. It leaves its parent, lowers its priority, and arranges to end when
/// the parent does.
PrebuildRequest receivePrebuildRequest();

} // namespace aclang::oclrt
