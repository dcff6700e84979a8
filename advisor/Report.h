#pragma once

#include "advisor/Options.h"

namespace aclang::advisor {

/// What holds for the whole file.
struct Circumstances {
  std::string modelDevice;
  /// Empty if there is none.
  std::string device;
  std::vector<std::string> notes;

  bool isForOtherDevice() const { return device != modelDevice; }
};

std::string tableOf(const Advice &advice, const Circumstances &circumstances,
                    const Options &options);
std::string jsonOf(const Advice &advice, const Circumstances &circumstances,
                   const Options &options);

} // namespace aclang::advisor
