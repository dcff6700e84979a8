#include "oclrt/check/Findings.h"

#include <atomic>
#include <mutex>
#include <set>

namespace aclang::oclrt::check {
namespace {

std::atomic<size_t> count = 0;

} // namespace

void report(const Site &site, std::string_view variable, const std::string &message) {
  static std::mutex mutex;
  static auto *reported = new std::set<std::pair<std::string, std::string>>;
  std::scoped_lock lock(mutex);
  if (!reported->emplace(site.str(), variable).second)
    return;
  ++count;
  say(concat(site.str(), ": error: ", message));
}

void failIfAnyFound() {
  if (size_t found = count; found > 0)
    fail({},
         concat("-foffload-check found ", found, found == 1 ? " mistake" : " mistakes").c_str());
}

std::string describeElement(std::string_view name, int64_t offset, uint64_t elementBytes) {
  if (elementBytes == 0)
    return concat("'", name, "'");
  auto size = static_cast<int64_t>(elementBytes);
  return concat("element ", offset / size - (offset % size < 0 ? 1 : 0), " of '", name, "'");
}

std::string_view withoutSection(std::string_view name) {
  while (name.ends_with(']') && name.find(':', name.rfind('[')) != std::string_view::npos)
    name = name.substr(0, name.rfind('['));
  return name;
}

} // namespace aclang::oclrt::check
