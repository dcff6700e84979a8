// The calls that host code makes for OpenACC directives. image/OpenACC.h describes them.

#include "oclrt/data/Lending.h"
#include "oclrt/openacc/ComputeConstruct.h"
#include "oclrt/openacc/DataConstructs.h"
#include "oclrt/openacc/Devices.h"
#include "oclrt/openacc/Queues.h"

#include <bit>
#include <cstdarg>
#include <utility>

using namespace aclang;
using namespace aclang::oclrt;
using namespace aclang::oclrt::openacc;

namespace {

/// `init`, `shutdown` or `set`.
void manageDevices(Runtime &runtime, Directive directive, const Records &records,
                   const Site &site) {
  if (records.defaultAsync)
    setDefaultAsync(*records.defaultAsync);
  std::vector<acc_device_t> types;
  types.reserve(records.deviceTypes.size());
  for (std::string_view name : records.deviceTypes)
    types.push_back(deviceTypeNamed(name));
  if (types.empty())
    types.push_back(acc_device_current);
  for (acc_device_t type : types)
    if (directive == Directive::Init)
      initialize(runtime, type, records.deviceNumber, site);
    else if (directive == Directive::Shutdown)
      shutDown(runtime, type, records.deviceNumber);
    else
      chooseDevice(runtime, type, records.deviceNumber, site);
}

void *leaveToHost(Runtime &runtime, Directive directive, const Records &records, const Site &site) {
  if (!wantsHost(runtime)) {
    runtime.leaveToHost(site, runtime.whyNoDevice(0));
    if (directive == Directive::Compute)
      runtime.profile().noteFallback(site);
  }
  return directive == Directive::HostData ? std::bit_cast<void *>(records.clauses.at(0).origin)
                                          : nullptr;
}

void *begin(Runtime &runtime, Directive directive, Records &records, const Site &site) {
  if (directive == Directive::Init || directive == Directive::Shutdown ||
      directive == Directive::Set) {
    manageDevices(runtime, directive, records, site);
    return nullptr;
  }
  if (directive == Directive::Wait && records.waits.empty())
    records.waits.emplace_back();
  for (const Awaited &awaited : records.waits)
    await(runtime, awaited, records.async, site);
  if (directive == Directive::Wait)
    return nullptr;

  Device *device = currentDevice(runtime);
  if (device == nullptr)
    return leaveToHost(runtime, directive, records, site);
  switch (directive) {
  case Directive::Compute:
    if (std::unique_ptr<Scope> standIn = runComputeConstruct(runtime, *device, records, site))
      return standIn.release();
    return std::bit_cast<void *>(image::acc::hasRun);
  case Directive::Data:
    return beginDataConstruct(runtime, *device, records, site).release();
  case Directive::HostData:
    return std::bit_cast<void *>(
        device->handOut(deviceAddressOf(*device, records.clauses.at(0), records.ifPresent)));
  default:
    moveData(runtime, *device, directive, records, site);
    return nullptr;
  }
}

void *begin(uint64_t version, uint64_t directive, const Site &site,
            const std::function<uint64_t()> &word) {
  void *result = guarded(site, [&](Runtime &runtime) {
    if (version > image::acc::version)
      throw Error("this directive needs a newer liboclrt");
    Records records = readRecords(word);
    return begin(runtime, static_cast<Directive>(directive), records, site);
  });
  isHandsOff = false;
  return result;
}

} // namespace

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): C code calls it.
OCLRT_EXPORT void *__oclrt_acc_begin(uint64_t version, uint64_t directive, const char *file,
                                     uint64_t line, ...) {
  va_list words;
  va_start(words, line);
  void *result = begin(version, directive, {file, line}, [&] { return va_arg(words, uint64_t); });
  va_end(words);
  return result;
}

OCLRT_EXPORT void *__oclrt_acc_begin_with(uint64_t version, uint64_t directive, const char *file,
                                          uint64_t line, const uint64_t *words) {
  return begin(version, directive, {file, line}, [&] { return *words++; });
}

OCLRT_EXPORT void __oclrt_acc_end(void **handle) {
  if (addressOf(*handle) <= image::acc::hasRun)
    return;
  std::unique_ptr<Scope> scope(static_cast<Scope *>(std::exchange(*handle, nullptr)));
  guarded(scope->site, [&](Runtime &) { scope->end(); });
}
