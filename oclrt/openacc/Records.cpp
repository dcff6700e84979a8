#include "oclrt/openacc/Records.h"

#include "oclrt/HostMemory.h"

#include <bit>

namespace aclang::oclrt::openacc {

Records readRecords(const std::function<uint64_t()> &word) {
  auto number = [&] { return static_cast<int64_t>(word()); };
  auto integer = [&] { return static_cast<int>(word()); };
  auto text = [&] { return std::string_view(std::bit_cast<const char *>(word())); };
  auto addSection = [&](std::vector<Section> &sections, Tag tag, uint64_t flags) {
    constexpr size_t usualCount = 8;
    sections.reserve(usualCount);
    Section &section = sections.emplace_back(
        Section{tag, flags, withoutGeneratedBounds(text()), word(), word(), word(), word()});
    section.dimensions.resize(word());
    for (Dimension &dimension : section.dimensions)
      dimension = {number(), number(), number(), word() != 0};
  };

  Records records;
  std::optional<int> waitDevice;
  for (;;) {
    uint64_t flags = word();
    switch (auto tag = static_cast<Tag>(flags & image::acc::tagMask)) {
    case Tag::End:
      return records;
    case Tag::Finalize:
      records.finalize = true;
      break;
    case Tag::IfPresent:
      records.ifPresent = true;
      break;
    case Tag::WaitAll:
      records.waits.push_back({std::nullopt, waitDevice});
      break;
    case Tag::Region:
      records.region = std::bit_cast<const void *>(word());
      break;
    case Tag::Async:
      records.async = integer();
      break;
    case Tag::Wait:
      records.waits.push_back({integer(), waitDevice});
      break;
    case Tag::WaitDevice:
      waitDevice = integer();
      break;
    case Tag::DeviceNumber:
      records.deviceNumber = integer();
      break;
    case Tag::DeviceType:
      records.deviceTypes.push_back(text());
      break;
    case Tag::DefaultAsync:
      records.defaultAsync = integer();
      break;
    case Tag::Capture: {
      const Section &closure = records.operands.at(records.operands.size() - 1);
      uintptr_t member = closure.object + word();
      records.captures.push_back({member, pointerAt(member), word(), closure.name});
      break;
    }
    default:
      if (tag > Tag::Capture)
        throw Error("this directive needs a newer liboclrt");
      addSection(tag < Tag::Value ? records.clauses : records.operands, tag, flags);
    }
  }
}

} // namespace aclang::oclrt::openacc
