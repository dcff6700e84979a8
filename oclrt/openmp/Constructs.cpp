// The calls that Clang's host code makes for target constructs: the interface of libomptarget.

#include "oclrt/data/Lending.h"
#include "oclrt/data/StridedSection.h"
#include "oclrt/openmp/HelperThreads.h"
#include "oclrt/openmp/TargetRegion.h"

#include <bit>
#include <charconv>
#include <utility>

using namespace aclang::oclrt;
using namespace aclang::oclrt::openmp;

extern "C" int omp_get_default_device();

namespace {

struct Ident {
  std::array<int32_t, 4> reserved;
  const char *source;
};

/// The leading fields of Clang's argument block, which later versions only extend.
struct KernelArguments {
  uint32_t version;
  uint32_t count;
  MapArrays arrays;
};

constexpr int64_t defaultDevice = -1;
/// Only as the default device: in a clause, Clang cannot tell it from the one above.
constexpr int64_t initialDevice = -1;
constexpr int64_t invalidDevice = -2;

Site siteOf(const Ident *ident) {
  if (ident == nullptr)
    return {};
  Site site{fieldOf(ident->source, 0)};
  std::string_view line = fieldOf(ident->source, 2);
  std::from_chars(line.begin(), line.end(), site.line);
  return site.line == 0 ? Site{} : site;
}

struct Choice {
  Device *device = nullptr;
  /// The program wanted a device, and gets the host.
  bool isFallback = false;
};

Choice chooseDevice(Runtime &runtime, int64_t asked, const Site &site) {
  noteHelperThread();
  int64_t number = asked == defaultDevice ? omp_get_default_device() : asked;
  if (Device *device = runtime.device(number))
    return {device};
  if (number == invalidDevice)
    throw Error("this construct's device is omp_invalid_device");
  if (number == initialDevice)
    return {};
  if (number == runtime.deviceCount() && number > 0) {
    runtime.warnOnce(site, concat("device ", number, " is the host, so this construct runs there"));
    return {};
  }
  runtime.leaveToHost(site, runtime.whyNoDevice(number));
  return {nullptr, true};
}

enum class DataConstruct : uint8_t { Begin, End, Update };

void runDataConstruct(DataConstruct construct, const Ident *ident, int64_t number, int32_t count,
                      const MapArrays &arrays) {
  Site site = siteOf(ident);
  bool lends = std::exchange(isHandsOff, false);
  guarded(site, [&](Runtime &runtime) {
    Device *device = chooseDevice(runtime, number, site).device;
    if (device == nullptr) {
      for (int32_t i = 0; i < count; ++i)
        if ((arrays.flags[i] & NonContiguous) != 0)
          std::ignore = StridedSection::take(arrays.begins[i]);
      return;
    }
    MapList list(arrays, count, construct == DataConstruct::End);
    if (construct == DataConstruct::End)
      return device->data().exit(list.items, {}, {site});
    if (construct == DataConstruct::Update)
      return device->data().update(list.items, {site});
    if (lends)
      markLendableForConstruct(list.items, *device);
    auto bases = device->data().enter(list.items, list.attachments, {site});
    for (int32_t i = 0; i < count; ++i)
      if (std::optional<size_t> item = list.itemOfEntry[i];
          item && (arrays.flags[i] & ReturnAddress) != 0) {
        DevicePointer base = bases[*item].value_or(DevicePointer{list.items[*item].base});
        device->handOut(base.allocation.address);
        arrays.bases[i] = std::bit_cast<void *>(base.address);
      }
  });
}

} // namespace

/// Returns zero if the region has run. Otherwise the caller runs it on the host.
OCLRT_EXPORT int __tgt_target_kernel(const Ident *ident, int64_t number, int32_t /*teams*/,
                                     int32_t /*threads*/, const void *id,
                                     const KernelArguments *arguments) {
  Site site = siteOf(ident);
  return guarded(site, [&](Runtime &runtime) {
    Choice choice = chooseDevice(runtime, number, site);
    if (choice.isFallback)
      runtime.profile().noteFallback(site);
    if (choice.device == nullptr)
      return 1;
    RegionRef region = runtime.registry().find(id);
    if (!region.object)
      throw Error(
          "this region has no kernels; compile its file with aclang -fopenmp-targets=spir64");
    runTargetRegion(runtime, *choice.device, region, arguments->arrays, arguments->count);
    return 0;
  });
}

// Clang wraps a `nowait` construct in a task, so both forms may wait. The `nowait` form has further
// arguments, which describe dependences that the task has already met.
OCLRT_EXPORT int __tgt_target_kernel_nowait(const Ident *ident, int64_t number, int32_t teams,
                                            int32_t threads, const void *id,
                                            const KernelArguments *arguments) {
  return __tgt_target_kernel(ident, number, teams, threads, id, arguments);
}

#define DATA_ENTRY_POINT(name, construct)                                                          \
  OCLRT_EXPORT void name(const Ident *ident, int64_t device, int32_t count, void **bases,          \
                         void **begins, const int64_t *sizes, const uint64_t *flags,               \
                         const char *const *names, const Mapper *mappers) {                        \
    runDataConstruct(construct, ident, device, count,                                              \
                     {bases, begins, sizes, flags, names, mappers});                               \
  }
DATA_ENTRY_POINT(__tgt_target_data_begin_mapper, DataConstruct::Begin)
DATA_ENTRY_POINT(__tgt_target_data_begin_nowait_mapper, DataConstruct::Begin)
DATA_ENTRY_POINT(__tgt_target_data_end_mapper, DataConstruct::End)
DATA_ENTRY_POINT(__tgt_target_data_end_nowait_mapper, DataConstruct::End)
DATA_ENTRY_POINT(__tgt_target_data_update_mapper, DataConstruct::Update)
DATA_ENTRY_POINT(__tgt_target_data_update_nowait_mapper, DataConstruct::Update)

/// The update that is given the result frees it.
OCLRT_EXPORT StridedSection *__oclrt_describe_section(uintptr_t firstElement,
                                                      const StridedSection::Dimension *dimensions,
                                                      uint64_t count) {
  return new StridedSection{.firstElement = firstElement,
                            .dimensions = {dimensions, dimensions + count}};
}

/// Regions that allocate name this symbol, and are given the device's heap in its place.
extern "C" {
__attribute__((visibility("default"))) char __oclrt_heap;
}

OCLRT_EXPORT int64_t __tgt_mapper_num_components(const std::vector<MapEntry> *components) {
  return std::ssize(*components);
}

OCLRT_EXPORT void __tgt_push_mapper_component(std::vector<MapEntry> *components, void *base,
                                              void *begin, int64_t size, uint64_t flags,
                                              const char *name) {
  components->push_back({base, begin, size, flags, name});
}
