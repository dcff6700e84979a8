#pragma once

#include "oclrt/data/DataTable.h"
#include "oclrt/queues/Lanes.h"

#include <condition_variable>

namespace aclang::oclrt {

/// One item of a data clause, in terms that every directive family shares.
struct DataItem {
  /// May be empty: then the item only refers to what is already there.
  HostRange range;
  /// Where the array starts of which the range is a section.
  uintptr_t base = 0;
  std::string_view name;
  bool copyIn = false;
  bool copyOut = false;
  /// Copies even if the data was, or stays, present.
  bool always = false;
  bool mustBePresent = false;
  /// On exit, drops the dynamic count to zero.
  bool finalize = false;
  bool structured = false;
  /// The compiler added it, so a part that is already present may stand for the whole.
  bool implicit = false;
  /// It gets a copy even where the device shares the host's memory.
  bool close = false;
  /// It only asks where the data is, and holds no count.
  bool isQuery = false;
  /// If it is absent, it stays so.
  bool mayBeAbsent = false;
  /// New memory starts as zeros.
  bool zero = false;
  /// The construct does not write it. If no other has held it, it need not come back.
  bool isOnlyRead = false;
  /// How long no program could tell that it has no copy.
  Term lendableFor = Term::Never;
  /// It is a pointer variable, and nothing more.
  bool isPointer = false;
  bool endsAtShutdown = false;
  /// If not zero, messages give ranges in elements of this size.
  uint64_t elementBytes = 0;
  /// If not zero, items with the same value keep their distances, as those with one base do.
  uintptr_t block = 0;
};

/// Asks that the device's copy of a pointer point to the device's copy of its target.
struct Attachment {
  uintptr_t pointer = 0;
  /// An address inside the mapped part of the target.
  uintptr_t target = 0;
  /// Otherwise only when this construct made the pointer or its target present.
  bool always = false;
  /// It follows the pointer's value, and lasts until it has been detached as often as attached.
  bool isCounted = false;
  /// Detaching drops the count to zero.
  bool finalize = false;
  /// The program names the pointer itself, so detaching also ends an attachment without a count.
  bool isExplicit = false;
  /// The program did not ask for it, and it is for one run of a region.
  bool isImplied = false;
};

/// Some of the pointers in a mapping.
struct StoredPointers {
  /// The host's values of those that the program has attached.
  std::vector<uintptr_t> attachedValues;
  /// Where those are that would lead a kernel to the host's memory, or to data that has gone.
  std::vector<uintptr_t> strays;
};

struct DevicePointer {
  DeviceAddress address = 0;
  /// Empty if the pointer belongs to nothing on the device.
  Allocation allocation;
};

/// What a mapping was like when it was looked up.
struct Presence {
  HostRange range;
  /// Another section of its array is on the device, apart from it.
  bool hasStrayPart = false;
  bool isPointer = false;
};

enum class Sharing : uint8_t {
  Separate,
  /// Mapped data stays where it is on the host. The rules are otherwise the same.
  Aliased,
  /// Kernels may also use data that is not mapped.
  Unified,
};

/// Is told what happens to the mappings that have a copy. No work is then left to a lane.
class DataObserver {
public:
  virtual ~DataObserver() = default;

  /// They share one new allocation, and are in order.
  virtual void hasMapped(std::span<Mapping *const> sections) = 0;
  virtual void willCopy(const Mapping &mapping, HostRange range) = 0;
  virtual void hasCopied(const Mapping &mapping, HostRange range, bool toDevice) = 0;
  /// The device's copy of the range has got a value of its own, such as a device address.
  virtual void hasSet(const Mapping &mapping, HostRange range) = 0;
  /// A global has been given its initial value, which the host's copy may no longer have.
  virtual void hasInitialized(const Mapping &mapping) = 0;
  virtual void willUnmap(const Mapping &mapping) = 0;
};

/// A device's data and the rules for moving it. A construct changes each mapping's count once,
/// however many of its items fall into that mapping. Presence and counts change at once, even
/// if the copies are left to a lane. Thread-safe.
class DataEnvironment {
public:
  DataEnvironment(Lanes &lanes, DeviceMemory &memory, Profile &profile)
      : lanes(lanes), memory(memory), profile(profile) {}

  /// Applies to what is mapped from now on.
  void share(Sharing how) { sharing = how; }
  void setObserver(DataObserver &next);
  bool sharesMemory() const { return sharing != Sharing::Separate; }

  /// Returns the device address of each item's base, or nothing where an item matched nothing.
  std::vector<std::optional<DevicePointer>> enter(std::span<const DataItem> items,
                                                  std::span<const Attachment> attachments,
                                                  const Order &order);
  void exit(std::span<const DataItem> items, std::span<const Attachment> detachments,
            const Order &order);
  void update(std::span<const DataItem> items, const Order &order);
  /// Reads the device's copy of the range into `to`. Returns false if there is none.
  bool peek(HostRange range, void *to, const Order &order);

  /// Before a region runs: copies after all what a data construct has lent, where the region could
  /// show the difference, and corrects the arguments. `needsCopies` says that it could for all.
  void reviewLoans(std::span<DevicePointer> arguments, std::span<const image::Parameter> parameters,
                   const std::function<bool()> &needsCopies);

  /// The ranges that these addresses reach, directly or through attached pointers.
  std::vector<HostRange> reachableFrom(std::vector<uintptr_t> addresses);
  /// Swaps the host's and the device's contents of a mapping, apart from attached pointers.
  void exchange(HostRange range);

  /// Where a host address is on the device, if it is.
  std::optional<DevicePointer> find(uintptr_t address);

  /// The reverse of that.
  std::optional<uintptr_t> findOnHost(DeviceAddress address);
  /// The first mapping that overlaps the range. If that is empty: the one that it points into, or
  /// is the base of.
  std::optional<Presence> presenceOf(HostRange range);
  /// The name of the mapping that holds an address, and where its array starts.
  std::pair<std::string, uintptr_t> arrayAt(uintptr_t address);

  /// Where a bare pointer leads on the device: it may also start or end a mapped section's array.
  std::optional<DevicePointer> follow(uintptr_t pointer);
  /// Where the array at `base` would start on the device, if a later section of it is there.
  std::optional<DevicePointer> sectionOf(uintptr_t base);
  /// Where a section of the array at `base` was mapped that a pointer to `base` does not reach.
  std::optional<std::string> siteOfStrayPart(uintptr_t base);
  /// Gives the device's copy of a host pointer this value, if it has a copy.
  void redirect(uintptr_t pointer, DeviceAddress value, const Order &order);

  /// Looks at pointers of the object at this address. Gives nothing if they are absent or settled.
  std::optional<StoredPointers> inspect(const image::PointerUse &use, uintptr_t object);
  /// They need no further look until the host changes their mapping.
  void settle(const image::PointerUse &use, uintptr_t object);
  /// Like `follow`, for a pointer through which a kernel may write.
  std::optional<DeviceAddress> expose(uintptr_t pointer);

  /// Whether any byte of the range is present.
  bool overlaps(HostRange range);
  /// The pointers in the range whose targets are on the device, though they themselves are not.
  std::vector<uintptr_t> waitingPointersIn(HostRange range);

  /// Makes a global present until `forget`. Empty `contents` stand for zeros.
  void makeResident(HostRange range, std::string_view name, std::string_view contents);
  /// Attaches the pointers to globals that a global's initial value holds.
  void attachInitialPointers(uintptr_t global, std::string_view contents);
  /// Makes the range present in memory that the program allocated. Fails if it is present
  /// elsewhere.
  bool associate(HostRange range, DevicePointer device);
  /// Undoes either of those two. Fails if neither was done at this address.
  bool forget(uintptr_t address);
  /// Undoes only `associate`. Throws Error if a construct holds the range.
  bool dissociate(uintptr_t address);
  /// Removes what ends at shutdown, unless a construct holds it.
  void shutDown();

private:
  struct WaitingPointer {
    Attachment attachment;
    uintptr_t value;
  };

  Mapping *lookUp(const DataItem &item);
  bool staysOnHost(const DataItem &item, std::span<const DataItem> others,
                   std::span<const Attachment> attachments);
  std::vector<Mapping *> createAll(std::vector<DataItem> items,
                                   std::span<const Attachment> attachments, const Site &site);
  Mapping &insert(const DataItem &item, const Site &site);
  void allocate(std::span<Mapping *const> sections);
  void lend(std::span<Mapping *const> sections, Loan loan);
  void endLoan(const Mapping &mapping);
  void recall(DeviceAddress address);
  void recallBeforeAttaching(std::span<const DataItem> items,
                             std::span<const Attachment> attachments);
  bool meetsLoan(const DataItem &item);
  Mapping *holderOf(const image::PointerUse &use, uintptr_t object);
  bool isCurrent(const AttachedPointer &pointer);
  void remove(const Mapping &mapping);
  void copy(Mapping &mapping, const DataItem &item, bool toDevice, const Order &order);
  void attachWaitingPointers(const Mapping &holder, const Order &order);
  void attach(const Attachment &attachment, std::span<Mapping *const> created, const Order &order);
  void detach(const Attachment &attachment, const Order &order);
  void store(const Mapping &holder, uintptr_t pointer, uint64_t value, const Order &order);

  Lanes &lanes;
  DeviceMemory &memory;
  Profile &profile;
  std::atomic<Sharing> sharing = Sharing::Separate;
  std::mutex mutex;
  DataObserver *observer = nullptr;
  std::condition_variable loanEnded;
  std::vector<Mapping *> lent;
  DataTable table;
  /// By the pointer's address. Each is attached if the pointer becomes present, and is unchanged.
  std::map<uintptr_t, WaitingPointer> waiting;
};

} // namespace aclang::oclrt
