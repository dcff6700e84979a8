#include "oclrt/openacc/Clauses.h"

#include "oclrt/HostMemory.h"
#include "oclrt/data/StridedSection.h"

#include <algorithm>

namespace aclang::oclrt::openacc {
namespace {

/// Elements that are reached from one address with no pointer between.
struct Block {
  uintptr_t origin = 0;
  std::span<const Dimension> dimensions;
  uint64_t elementBytes = 0;
  /// If the elements are pointers: the dimensions of what each points to.
  std::span<const Dimension> inner;

  Block(uintptr_t origin, std::span<const Dimension> all, uint64_t bytes)
      : origin(origin), dimensions(all), elementBytes(bytes) {
    auto last = std::ranges::find(all, true, &Dimension::holdsPointers);
    if (all.end() - last <= 1)
      return;
    dimensions = {all.begin(), last + 1};
    inner = {last + 1, all.end()};
    elementBytes = sizeof(void *);
  }

  HostRange cover() const {
    HostRange range{origin, elementBytes};
    for (const Dimension &dimension : dimensions) {
      range.begin += dimension.first * dimension.strideBytes;
      range.size += (dimension.length - 1) * dimension.strideBytes;
    }
    if (std::ranges::any_of(dimensions, [](const Dimension &each) { return each.length == 0; }))
      range.size = 0;
    return range;
  }

  /// Visits the contiguous pieces, each as long as it can be.
  void forEachPiece(const std::function<void(HostRange)> &visit) const {
    StridedSection section{.firstElement = cover().begin};
    for (const Dimension &dimension : dimensions)
      section.dimensions.push_back({0, dimension.length, dimension.strideBytes});
    section.dimensions.push_back({0, 1, static_cast<int64_t>(elementBytes)});
    section.forEachPiece(visit);
  }

  bool isContiguous() const {
    uint64_t bytes = elementBytes;
    for (const Dimension &dimension : dimensions)
      bytes *= dimension.length;
    return bytes == cover().size;
  }
};

class Translator {
public:
  Translator(Runtime &runtime, Device &device, Directive directive, const Records &records,
             const Site &site, Clauses &result)
      : runtime(runtime), device(device), directive(directive), records(records), site(site),
        result(result) {}

  void add(const Section &section) {
    if (section.tag == Tag::Attach || section.tag == Tag::Detach)
      return addPointers(section);
    check(section);
    current = &section;
    DataItem item = itemFor(section);
    if (section.has(Flag::BarePointer) && addTargetOfBarePointer(section, item))
      return;
    Block block(section.origin, section.dimensions, section.bytes);
    HostRange cover = block.cover();
    if (section.object == 0 && cover.size > 0)
      return warn(section, "is a section of a null pointer, so the clause does nothing");
    result.named.push_back({section.object, cover, result.items.size()});
    if (section.holder != 0)
      attach(section.holder, cover.begin);
    addBlock(block, item);
  }

private:
  void warn(const Section &section, std::string_view text) {
    runtime.warnOnce(site, concat("'", section.name, "' at line ", site.line, " ", text));
  }

  static void check(const Section &section) {
    uint64_t bytes = section.bytes;
    for (const Dimension &dimension : section.dimensions) {
      if (dimension.length < 0)
        throw Error(concat("the section '", section.name, "' has a negative length"));
      if (__builtin_mul_overflow(bytes, dimension.length, &bytes))
        throw Error(concat("the section '", section.name, "' is larger than any memory"));
    }
  }

  DataItem itemFor(const Section &section) const {
    Tag tag = section.tag;
    bool isUpdate = directive == Directive::Update;
    return {.base = section.object,
            .name = section.name,
            .copyIn = tag == Tag::Copy || tag == Tag::CopyIn || tag == Tag::UpdateDevice,
            .copyOut = tag == Tag::Copy || tag == Tag::CopyOut || tag == Tag::UpdateSelf,
            .mustBePresent = tag == Tag::Present || (isUpdate && !records.ifPresent),
            .finalize = records.finalize,
            .structured = directive == Directive::Compute || directive == Directive::Data,
            .mayBeAbsent = tag == Tag::NoCreate,
            .zero = section.has(Flag::Zero),
            .isPointer = section.has(Flag::BarePointer),
            .endsAtShutdown = true,
            .elementBytes = section.bytes};
  }

  void attach(uintptr_t pointer, uintptr_t target) {
    if (directive != Directive::Update)
      result.attachments.push_back(
          {.pointer = pointer, .target = target, .isCounted = true, .finalize = records.finalize});
  }

  void addPointers(const Section &section) {
    forEachPointer(Block(section.origin, section.dimensions, sizeof(void *)),
                   [&](uintptr_t pointer) {
                     attach(pointer, pointerAt(pointer));
                     result.attachments.back().isExplicit = section.tag == Tag::Detach;
                   });
  }

  static void forEachPointer(const Block &block, const std::function<void(uintptr_t)> &visit) {
    block.forEachPiece([&](HostRange piece) {
      for (uintptr_t pointer = piece.begin; pointer < piece.end(); pointer += sizeof(void *))
        visit(pointer);
    });
  }

  /// By the standard, a bare pointer is the variable. Programs written for NVIDIA's compiler mean
  /// what it points to. Returns false if the variable it is.
  bool addTargetOfBarePointer(const Section &section, DataItem item) {
    uintptr_t value = pointerAt(section.origin);
    std::optional<Presence> variable = device.data().presenceOf({section.origin, sizeof(void *)});
    std::optional<Presence> target;
    if (value != 0)
      target = device.data().presenceOf({value, 0});
    bool isMoved = directive == Directive::ExitData || directive == Directive::Update;
    if (variable && (directive == Directive::Update || (isMoved && variable->isPointer)))
      return false;
    if (!target && directive == Directive::ExitData)
      return true;
    if (!target)
      return !variable && (item.mustBePresent || item.mayBeAbsent) &&
             (value == 0 || device.memory().find(value));
    if (!isMoved && !item.mustBePresent && !item.mayBeAbsent)
      return false;
    if (isMoved)
      warn(section, "is a pointer with no section, so it stands for the data that it points to");
    if (directive == Directive::ExitData)
      attach(section.origin, value);
    item.range = target->range;
    item.base = value;
    item.isPointer = false;
    result.items.push_back(item);
    return true;
  }

  void addBlock(const Block &block, DataItem item) {
    item.range = block.cover();
    if (item.range.size == 0)
      return;
    if (block.inner.empty() && block.isContiguous())
      return addMoving(item);
    DataItem whole = item;
    whole.copyIn = whole.copyOut = false;
    whole.elementBytes = block.elementBytes;
    // A row that is null or empty is not attached, and so stays null.
    if (!block.inner.empty())
      whole.zero = !device.data().sharesMemory();
    // The rows may have been mapped one by one.
    if (block.inner.empty() || directive != Directive::Update)
      result.items.push_back(whole);
    if (!block.inner.empty())
      return addRows(block, item);
    item.zero = false;
    if (item.copyIn || item.copyOut)
      block.forEachPiece([&](HostRange piece) {
        item.range = piece;
        addMoving(item);
      });
  }

  void addRows(const Block &pointers, DataItem item) {
    forEachPointer(pointers, [&](uintptr_t pointer) {
      item.base = pointerAt(pointer);
      if (item.base == 0)
        return;
      Block row(item.base, pointers.inner, current->bytes);
      HostRange cover = row.cover();
      // Rows that were cut from one array stay together, for code that runs across them.
      item.block = cover.begin == lastRows.end() ? lastRows.begin : cover.begin;
      if (row.inner.empty())
        lastRows = {item.block, cover.end() - item.block};
      attach(pointer, cover.begin);
      addBlock(row, item);
    });
  }

  /// An item has one `always`, and a clause has one for each direction.
  void addMoving(const DataItem &item) {
    result.items.push_back(item);
    if (!current->has(Flag::AlwaysIn) && !current->has(Flag::AlwaysOut))
      return;
    DataItem &first = result.items.back();
    first.always = current->has(Flag::AlwaysIn);
    first.copyOut = false;
    DataItem &second = result.items.emplace_back(item);
    second.always = current->has(Flag::AlwaysOut);
    second.copyIn = false;
  }

  Runtime &runtime;
  Device &device;
  Directive directive;
  const Records &records;
  const Site &site;
  Clauses &result;
  const Section *current = nullptr;
  HostRange lastRows;
};

} // namespace

Clauses::Clauses(Runtime &runtime, Device &device, Directive directive, const Records &records,
                 const Site &site) {
  items.reserve(records.clauses.size() + records.operands.size());
  attachments.reserve(records.clauses.size());
  named.reserve(records.clauses.size());
  Translator translator(runtime, device, directive, records, site, *this);
  for (const Section &section : records.clauses)
    translator.add(section);
}

std::vector<std::optional<DevicePointer>> Clauses::enter(DataEnvironment &data,
                                                         const Order &order) {
  std::vector<std::optional<DevicePointer>> bases = data.enter(items, attachments, order);
  for (size_t i = 0; i < items.size(); ++i) {
    // What matched nothing holds no count, whatever has been mapped since.
    items[i].isQuery = !bases[i];
    items[i].mustBePresent = false;
  }
  return bases;
}

HostRange coverOf(const Section &section) {
  return Block(section.origin, section.dimensions, section.bytes).cover();
}

} // namespace aclang::oclrt::openacc
