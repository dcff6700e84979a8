// The part of DataEnvironment that lets the device use the host's arrays where they are.

#include "oclrt/data/DataEnvironment.h"

#include <algorithm>
#include <bit>

namespace aclang::oclrt {
namespace {

/// A copy is aligned and lies in huge pages, which repays its cost over about this many regions.
constexpr uint64_t mostUses = 32;

bool isOwn(const Mapping *mapping) { return mapping->loan.borrower == std::this_thread::get_id(); }

bool lastsForConstruct(const Mapping *mapping) { return mapping->loan.term == Term::Construct; }

} // namespace

void DataEnvironment::lend(std::span<Mapping *const> sections, Loan loan) {
  // With one such borrower at a time, no two threads can wait for each other.
  if (loan.term == Term::Construct && std::ranges::any_of(lent, [](const Mapping *each) {
        return lastsForConstruct(each) && !isOwn(each);
      }))
    return allocate(sections);
  HostRange all = hull(sections.front()->host, sections.back()->host);
  for (Mapping *section : sections) {
    section->allocation = {
        all.begin, all.size, {std::bit_cast<void *>(all.begin), all.begin, all.size}, true};
    section->loan = loan;
    lent.push_back(section);
  }
}

void DataEnvironment::endLoan(const Mapping &mapping) {
  // The host is about to use the array again.
  memory.settle();
  std::erase(lent, &mapping);
  loanEnded.notify_all();
}

/// Such an item needs a real copy, which it can have once the other thread has given it back.
bool DataEnvironment::meetsLoan(const DataItem &item) {
  const Mapping *mapping =
      item.range.size > 0 ? table.overlapping(item.range) : table.pointedTo(item.range.begin);
  if (mapping == nullptr || !mapping->allocation.isLent || isOwn(mapping))
    return false;
  return lastsForConstruct(mapping) || (item.range.size > 0 && item.lendableFor != Term::Region);
}

/// The host cannot have looked at the array since the construct began, so it is as a copy would be.
void DataEnvironment::recall(DeviceAddress address) {
  std::vector<Mapping *> sections = lent;
  std::erase_if(sections, [&](const Mapping *each) { return each->allocation.address != address; });
  allocate(sections);
  for (Mapping *section : sections) {
    endLoan(*section);
    lanes.write({}, section->allocation.buffer, section->device,
                std::bit_cast<const void *>(section->host.begin), section->host.size);
  }
}

/// No pointer in device memory may lead to lent data, since that can still move.
void DataEnvironment::recallBeforeAttaching(std::span<const DataItem> items,
                                            std::span<const Attachment> attachments) {
  auto isStored = [&](const Attachment &attachment) {
    HostRange pointer{attachment.pointer, sizeof(void *)};
    return table.containing(pointer) != nullptr ||
           std::ranges::any_of(items, [&](auto &item) { return item.range.contains(pointer); });
  };
  auto holdsWaiting = [&](const DataItem &item) {
    return waiting.lower_bound(item.range.begin) != waiting.lower_bound(item.range.end());
  };
  if (std::ranges::none_of(attachments, isStored) && std::ranges::none_of(items, holdsWaiting))
    return;
  for (Mapping *mapping : std::vector(lent))
    if (mapping->allocation.isLent && lastsForConstruct(mapping) && isOwn(mapping))
      recall(mapping->allocation.address);
}

void DataEnvironment::reviewLoans(std::span<DevicePointer> arguments,
                                  std::span<const image::Parameter> parameters,
                                  const std::function<bool()> &needsCopies) {
  std::scoped_lock lock(mutex);
  std::optional<bool> recallsAll;
  for (Mapping *mapping : std::vector(lent)) {
    if (!mapping->allocation.isLent || !lastsForConstruct(mapping) || !isOwn(mapping))
      continue;
    DeviceAddress old = mapping->allocation.address;
    auto reachesIt = [&](const DevicePointer &argument) {
      return argument.allocation.isLent && argument.allocation.address == old;
    };
    recallsAll = recallsAll ? *recallsAll : needsCopies();
    bool needsCopy = *recallsAll;
    mapping->loan.uses += std::ranges::any_of(arguments, reachesIt) ? 1 : 0;
    for (size_t i = 0; i < arguments.size(); ++i)
      needsCopy |= reachesIt(arguments[i]) && parameters[i].writes && !mapping->loan.mayBeWritten;
    if (!needsCopy && mapping->loan.uses <= mostUses)
      continue;
    recall(old);
    for (DevicePointer &argument : arguments)
      if (reachesIt(argument))
        argument = {mapping->translate(argument.address), mapping->allocation};
  }
}

} // namespace aclang::oclrt
