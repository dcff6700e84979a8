#include "oclrt/automatic/Arguments.h"

#include "oclrt/HostMemory.h"
#include "oclrt/automatic/Residence.h"
#include "oclrt/launch/Arithmetic.h"

#include <algorithm>
#include <bit>
#include <cstring>

namespace aclang::oclrt::automatic {

using image::Op;

namespace {

/// A pointer may lie below its array, for subscripts that start above zero, and so in another.
std::optional<Block> blockReachedThrough(uintptr_t pointer) {
  std::vector<Block> candidates = Blocks::get().findOwners(pointer);
  if (std::optional<Block> holder = Blocks::get().find(pointer);
      holder && pointer < holder->range.end())
    candidates.push_back(*holder);
  return candidates.size() == 1 ? std::optional(candidates.front()) : std::nullopt;
}

bool isPassed(const image::Parameter &parameter) {
  return parameter.source.empty() && parameter.symbol.empty();
}

} // namespace

Arguments::Arguments(const RegionRef &region, const uint64_t *passed, int threads)
    : parameters(region.region().parameters) {
  values.reserve(parameters.size());
  for (const image::Parameter &parameter : parameters) {
    uint64_t bits = 0;
    if (!parameter.source.empty() && parameter.source.front().isLoaded)
      bits = load(parameter.source.front(), parameter.type.bytes);
    else if (!parameter.source.empty())
      bits = evaluate(parameter.source.front().value).value_or(0);
    else if (parameter.symbol == image::automatic::threadsSymbol)
      bits = threads;
    else if (!parameter.symbol.empty())
      bits = addressOf(region.object->addressOf(parameter.symbol));
    else
      bits = *passed++;
    values.push_back(wrap(parameter.type, bits));
  }
}

uint64_t Arguments::compute(const image::Value &value, bool &hasFailed) const {
  const std::vector<image::Value> &in = value.operands;
  switch (value.op) {
  case Op::Constant:
    return value.value;
  case Op::Slot:
    return values[value.value];
  case Op::Convert:
    return wrap(value.type, compute(in[0], hasFailed));
  case Op::Select:
    return compute(in[compute(in[0], hasFailed) != 0 ? 1 : 2], hasFailed);
  default:
    std::optional<uint64_t> bits =
        arithmetic(value, compute(in[0], hasFailed), compute(in[1], hasFailed), hasFailed);
    hasFailed |= !bits;
    return wrap(value.type, bits.value_or(0));
  }
}

std::optional<int64_t> Arguments::evaluate(const image::Value &value) const {
  bool hasFailed = false;
  uint64_t bits = compute(value, hasFailed);
  return hasFailed ? std::nullopt : std::optional<int64_t>(bits);
}

/// The region may load it only under a condition, so the address need not be valid.
uint64_t Arguments::load(const image::Source &source, uint64_t bytes) {
  constexpr uint64_t smallestPage = 4096;
  thread_local const std::pair<uintptr_t, uint64_t> stack = stackOfThisThread();
  HostRange range{static_cast<uintptr_t>(evaluate(source.value).value_or(0)), bytes};
  uint64_t bits = 0;
  if (range.begin < smallestPage || range.end() < range.begin)
    return bits;
  Residence::get().touch(range, Touch::Read);
  uintptr_t here = addressOf(&bits);
  HostRange wholeStack{stack.first, stack.second};
  bool staysReadable =
      HostRange{values[source.base], parameters[source.base].variableBytes}.contains(range) ||
      (range.begin >= here && wholeStack.contains({here, 0}) && wholeStack.contains(range));
  loads.push_back({values.size(), range.begin, staysReadable});
  if (staysReadable || readable.contains(range))
    std::memcpy(&bits, std::bit_cast<const void *>(range.begin), bytes);
  else if (tryToRead(range.begin, &bits, bytes))
    readable = {range.begin - range.begin % smallestPage, smallestPage};
  return bits;
}

Operand Arguments::operandAt(size_t position, std::optional<Extent> extent) const {
  const image::Parameter &parameter = parameters[position];
  uintptr_t pointer = values[position];
  Operand operand{&parameter, position};
  if (!parameter.reads && !parameter.writes)
    operand.touched = {pointer, 0};
  else if (extent)
    operand.touched =
        extent->begin < extent->end
            ? HostRange{pointer + extent->begin, static_cast<uint64_t>(extent->end - extent->begin)}
            : HostRange{pointer, 0};
  if (operand.touched && operand.touched->end() < operand.touched->begin)
    operand.touched.reset();

  if (parameter.variableBytes > 0 || (operand.touched && operand.touched->size == 0))
    operand.block = Blocks::get().find(pointer);
  else if (operand.touched)
    operand.block = Blocks::get().find(operand.touched->begin + operand.touched->size / 2);
  else
    operand.block = blockReachedThrough(pointer);
  // Other code runs only while nothing is on a device, so it cannot have freed what is there.
  if (operand.block && !Residence::get().holds(*operand.block) && !operand.block->isAlive())
    operand.block.reset();
  if (HostRange variable{pointer, parameter.variableBytes}; variable.size > 0) {
    if (operand.block && !operand.block->range.contains(variable))
      operand.block.reset();
    operand.object = variable;
  } else if (operand.block &&
             (!operand.touched || operand.block->range.contains(*operand.touched) ||
              operand.block->range.contains({pointer, 0}))) {
    operand.object = operand.block->range;
  } else {
    operand.block.reset();
  }
  bool fills = parameter.fillsExtent ||
               (!parameter.fillsExtentIf.empty() && evaluate(parameter.fillsExtentIf.front()) == 1);
  operand.isFilled =
      fills && operand.touched && (!operand.object || operand.object->contains(*operand.touched));
  // An extent also covers what only a condition on data keeps the region from touching.
  if (operand.object && (!operand.touched || operand.touched->size > 0))
    operand.touched = intersection(operand.touched.value_or(*operand.object), *operand.object);
  return operand;
}

std::vector<DevicePointer> Arguments::asPlanArguments() const {
  std::vector<DevicePointer> arguments(values.size());
  for (size_t i = 0; i < values.size(); ++i)
    arguments[i].address = values[i];
  return arguments;
}

std::vector<Operand> Arguments::findOperands(std::span<const std::optional<Extent>> extents) const {
  std::vector<Operand> operands;
  for (size_t i = 0; i < parameters.size(); ++i) {
    const image::Parameter &parameter = parameters[i];
    if (values[i] == 0 || !(parameter.reads || parameter.writes || parameter.isCompared))
      continue;
    if (Operand operand = operandAt(i, extents[i]);
        !operand.touched || operand.touched->size > 0 || parameter.isCompared)
      operands.push_back(operand);
  }
  return operands;
}

const std::string *Arguments::findClobbered(const Operand &written) const {
  for (const Load &load : loads) {
    const image::Parameter &loaded = parameters[load.position];
    const image::Source &source = loaded.source.front();
    if (source.base != written.position &&
        (written.touched ? written.touched->overlaps({load.address, loaded.type.bytes})
                         : source.mayBeStored))
      return &loaded.name;
  }
  return nullptr;
}

std::vector<HostRange> Arguments::findOverwritten(const Operand &operand) const {
  constexpr uint64_t shortestRow = 512;
  std::vector<uint64_t> numbers;
  for (const image::Value &value : operand.parameter->overwritten) {
    std::optional<int64_t> number = evaluate(value);
    if (!number || (*number <= 0 && !numbers.empty()))
      return {};
    numbers.push_back(*number);
  }
  if (numbers.empty() || !operand.touched)
    return {};
  std::vector<HostRange> rows = {{values[operand.position] + numbers[0], numbers[1]}};
  if (rows.front().size > operand.touched->size || !operand.touched->contains(rows.front()))
    return {};
  for (size_t d = 2; d < numbers.size(); d += 2) {
    uint64_t count = numbers[d];
    uint64_t stride = numbers[d + 1];
    if (stride < rows.back().end() - rows.front().begin ||
        count - 1 > (operand.touched->end() - rows.back().end()) / stride)
      return {};
    if (rows.size() == 1 && stride == rows.front().size) {
      rows.front().size *= count;
      continue;
    }
    if (rows.front().size < shortestRow)
      return {};
    for (size_t inner = rows.size(), i = 0; i < inner * (count - 1); ++i)
      rows.push_back({rows[i].begin + stride, rows[i].size});
  }
  return rows;
}

void Arguments::findClues(const image::Value &value, std::vector<Clue> &clues) const {
  for (const image::Value &operand : value.operands)
    findClues(operand, clues);
  if (value.op != Op::Slot)
    return;
  auto position = static_cast<size_t>(value.value);
  const image::Parameter &parameter = parameters[position];
  Clue clue{.bits = values[position], .type = parameter.type};
  if (isPassed(parameter)) {
    clue.where = std::ranges::count_if(parameters.first(position), isPassed);
  } else {
    for (const image::Source &source : parameter.source)
      findClues(source.value, clues);
    auto load = std::ranges::find(loads, position, &Load::position);
    if (load == loads.end())
      return;
    clue.where = load->address;
    clue.place = load->staysReadable ? Clue::Place::Readable : Clue::Place::PerhapsReadable;
  }
  if (std::ranges::count(clues, clue.where, &Clue::where) == 0)
    clues.push_back(clue);
}

} // namespace aclang::oclrt::automatic
