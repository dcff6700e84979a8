#include "oclrt/Messages.h"

#include <cstdio>

namespace aclang::oclrt {

void say(const std::string &line) { (void)std::fputs((line + "\n").c_str(), stderr); }

} // namespace aclang::oclrt
