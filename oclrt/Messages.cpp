#include "oclrt/Messages.h"

#include <cstdio>
#include <cstdlib>

namespace aclang::oclrt {

std::string_view withoutGeneratedBounds(std::string_view section) {
  return section.substr(0, std::min(section.find("[mic_first"), section.find("[0:hmpp_")));
}

void say(const std::string &line) { (void)std::fputs((line + "\n").c_str(), stderr); }

void fail(const Site &site, const char *message) {
  (void)std::fflush(nullptr);
  say(concat(site.str(), ": error: ", message));
  // Other threads may be inside the driver or hold our locks, so no exit handler may run.
  std::_Exit(1);
}

} // namespace aclang::oclrt
