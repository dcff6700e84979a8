#pragma once

#include "image/Image.h"
#include "oclrt/DeviceMemory.h"
#include "oclrt/HostMemory.h"
#include "oclrt/Messages.h"

#include <set>
#include <thread>

namespace aclang::oclrt {

/// The addresses of those pointers of the object that lie in the range.
std::vector<uintptr_t> slotsIn(HostRange range, const image::PointerUse &use, uintptr_t object);

/// Data stays on the device while either count is above zero.
struct ReferenceCounts {
  /// Held by constructs that `delete` cannot override.
  uint64_t structured = 0;
  uint64_t dynamic = 0;
  bool permanent = false;

  bool isLive() const { return permanent || structured > 0 || dynamic > 0; }
};

/// A pointer whose device copy holds a device address.
struct AttachedPointer {
  /// A host address inside the mapped part of its target.
  uintptr_t target = 0;
  /// Where that was on the device.
  DeviceAddress targetOnDevice = 0;
  /// What the host's pointer held.
  uintptr_t value = 0;
  uint64_t count = 0;
  /// It was also attached without a count, and so outlasts the counted attachments.
  bool isLasting = true;
  /// As in every Attachment that holds it.
  bool isImplied = false;
};

/// How long the device may use the host's own array.
enum class Term : uint8_t { Never, Region, Construct };

struct Loan {
  Term term = Term::Never;
  std::thread::id borrower;
  /// All of it is to be copied back.
  bool mayBeWritten = false;
  /// By regions.
  uint64_t uses = 0;
};

/// A range of host memory that is present on the device.
struct Mapping {
  HostRange host;
  /// Where the array starts of which this is a section.
  uintptr_t hostBase = 0;
  DeviceAddress device = 0;
  /// Empty if the device uses the host's own memory.
  Allocation allocation;
  /// Shared by the sections that lie in one allocation. Null if the program owns that.
  std::shared_ptr<const DeviceAddress> ownership;
  ReferenceCounts counts;
  /// The attached pointers inside the range, by host address.
  std::map<uintptr_t, AttachedPointer> attachments;
  /// Pointers to this range that were not themselves present when it was mapped.
  std::set<uintptr_t> waitingPointers;
  std::string name;
  std::string site;
  /// False while every construct that has held it only reads it, and no pointer leads to it.
  bool mayHaveChanged = false;
  /// As in the DataItem that made it.
  bool isPointer = false;
  bool endsAtShutdown = false;
  /// If its allocation is lent.
  Loan loan;
  /// Pointers in it that need no attaching, and the address of their object.
  std::set<std::pair<const image::PointerUse *, uintptr_t>> settledUses;

  bool isAlias() const { return allocation.size == 0 || allocation.isLent; }
  DeviceAddress translate(uintptr_t address) const { return device + (address - host.begin); }
};

/// What is present on one device. Mappings never overlap. The caller provides the locking.
class DataTable {
public:
  /// The first mapping that shares a byte with the range, which must not be empty.
  Mapping *overlapping(HostRange range);
  Mapping *containing(HostRange range);
  /// The mapping that a bare pointer refers to: one that it points into, is the base of, or ends.
  Mapping *pointedTo(uintptr_t pointer);
  /// The same, but not one that it ends.
  Mapping *reachedBy(uintptr_t pointer);
  /// Another section of the same array, which a pointer into this one does not reach.
  const Mapping *strayPartOf(const Mapping &mapping);

  std::vector<Mapping *> all();

  Mapping &insert(Mapping mapping);
  void erase(const Mapping &mapping);

private:
  std::map<uintptr_t, Mapping> mappings;
  /// Only for sections that start past their base.
  std::multimap<uintptr_t, Mapping *> byBase;
};

} // namespace aclang::oclrt
