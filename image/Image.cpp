#include "image/Image.h"

#include "image/Encoding.h"

namespace aclang::image {
namespace {

size_t operandCount(Op op) {
  if (op == Op::Load || op == Op::Convert || op == Op::GrantedThreads || op == Op::Adjustable ||
      op == Op::Fits || op == Op::Watched)
    return 1;
  if (op == Op::Select)
    return 3;
  return op >= Op::Add && op <= Op::SameAllocation ? 2 : 0;
}

void check(const Scalar &type) { require(type.bytes >= 1 && type.bytes <= 8); }

void check(const Value &value, const Plan &plan, size_t kernels = 0) {
  check(value.type);
  require(value.op <= Op::Watched && value.operands.size() == operandCount(value.op));
  require(value.op != Op::Fits || static_cast<uint64_t>(value.value) < kernels);
  require(value.op != Op::Adjustable ||
          static_cast<uint64_t>(value.value) < plan.adjustables.size());
  require(value.op != Op::Watched ||
          static_cast<uint64_t>(value.value) <= static_cast<uint64_t>(checks::Field::TableSize));
  require(value.op != Op::Slot || static_cast<uint64_t>(value.value) < plan.slots);
  for (const Value &operand : value.operands)
    check(operand, plan, kernels);
}

void check(const Step &step, const Plan &plan, const Image &image) {
  for (const Value &value : step.values)
    check(value, plan, image.kernels.size());
  switch (step.action) {
  case Action::Set:
  case Action::Allocate:
    return require(step.target < plan.slots && step.values.size() == 1);
  case Action::JumpUnless:
  case Action::EndTrial:
    return require(step.target <= plan.steps.size() && step.values.size() == 1);
  case Action::Launch:
    return require(step.target < image.kernels.size() && step.values.size() >= 2);
  case Action::BeginTrial:
    return;
  }
  require(false);
}

void requireNoDevice(const Value &value) {
  require(value.op != Op::Load && value.op < Op::SameAllocation);
  for (const Value &operand : value.operands)
    requireNoDevice(operand);
}

/// It is computed before anything is on the device.
void checkWithoutDevice(const Value &value, uint64_t slots) {
  check(value, Plan{.slots = slots});
  requireNoDevice(value);
}

void requireNoPointers(const Value &value, const Region &region) {
  require(!value.type.isPointer);
  require(value.op != Op::Slot || !region.parameters[value.value].type.isPointer);
  for (const Value &operand : value.operands)
    requireNoPointers(operand, region);
}

void check(const PointerUse &use) {
  require(use.count == 1 || static_cast<int64_t>(use.stride) > 0);
  for (const PointerUse &inner : use.inner)
    check(inner);
}

void check(const Layout &layout, const Region &region) {
  const std::vector<Layout> &all = region.layouts;
  constexpr uint64_t word = sizeof(uint64_t);
  require(static_cast<int64_t>(layout.bytes) > 0 && layout.element <= Element::Float &&
          layout.pointee < (layout.isPointer ? all.size() : 1));
  bool isNumber = layout.element != Element::Other;
  require(!(isNumber || layout.isPointer) || (layout.members.empty() && &layout != all.data()));
  require(layout.isPointer ? layout.bytes == word : !isNumber || layout.bytes <= word);
  uint64_t end = 0;
  for (const Layout::Member &member : layout.members) {
    require(member.layout < static_cast<uint64_t>(&layout - all.data()) && member.offset >= end &&
            member.offset <= layout.bytes);
    uint64_t size = all[member.layout].bytes;
    require(member.count <= (layout.bytes - member.offset) / size);
    end = member.offset + member.count * size;
  }
}

void check(const Parameter &parameter, const Region &region) {
  require(parameter.layout == 0 || parameter.layout < region.layouts.size());
  check(parameter.type);
  for (const PointerUse &use : parameter.pointers)
    check(use);
  require(parameter.extent.empty() ? !parameter.fillsExtent
                                   : parameter.extent.size() == 2 && parameter.type.isPointer);
  for (const Value &condition : parameter.fillsExtentIf)
    checkWithoutDevice(condition, region.parameters.size());
  require(parameter.overwritten.size() % 2 == 0);
  for (const Value &value : parameter.overwritten)
    checkWithoutDevice(value, region.parameters.size());
  require(parameter.element == Element::Other ||
          (parameter.element <= Element::Float && parameter.elementBytes - 1 < sizeof(uint64_t)));
  for (const Value &offset : parameter.extent) {
    checkWithoutDevice(offset, region.parameters.size());
    requireNoPointers(offset, region);
  }
  auto position = static_cast<uint64_t>(&parameter - region.parameters.data());
  for (const Source &source : parameter.source) {
    checkWithoutDevice(source.value, position);
    require(!source.isLoaded || source.base < position);
  }
}

void check(const Image &image) {
  require(image.defaultLog <= LogMode::All && image.checks <= checks::Mode::Compare);
  for (const Program &program : image.programs)
    require(program.code.size() >= formatNames.size());
  for (const Kernel &kernel : image.kernels)
    require(kernel.program < image.programs.size());
  for (const automatic::Ending &ending : image.endings)
    require(ending.call <= automatic::Ending::Call::Abort);
  for (const Region &region : image.regions) {
    for (const Parameter &parameter : region.parameters)
      check(parameter, region);
    for (const Layout &layout : region.layouts)
      check(layout, region);
    const Effort &effort = region.effort;
    for (const Value *value : {&effort.iterations, &effort.forks, &effort.launches, &effort.width})
      checkWithoutDevice(*value, region.parameters.size());
    for (const Value &value : effort.quantities)
      checkWithoutDevice(value, region.parameters.size());
    for (const Plan &plan : region.plans) {
      require(plan.slots >= region.parameters.size() &&
              plan.slots <= region.parameters.size() + plan.steps.size());
      for (const Step &step : plan.steps)
        check(step, plan, image);
    }
  }
}

} // namespace

std::string encode(Image image) {
  std::string bytes(imageMagic);
  uint64_t current = version;
  write(bytes, current);
  write(bytes, image);
  return bytes;
}

Image decode(std::string_view bytes) {
  require(bytes.starts_with(imageMagic));
  bytes.remove_prefix(imageMagic.size());
  if (uint64_t found = readNumber(bytes); found > version)
    throw std::runtime_error("the embedded kernels have format " + std::to_string(found) +
                             ", and this liboclrt reads up to format " + std::to_string(version) +
                             "; use the one that came with the compiler");
  Image image;
  read(bytes, image, 0);
  check(image);
  return image;
}

} // namespace aclang::image
