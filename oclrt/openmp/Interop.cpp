// The `interop` construct and its routines, which hand the program a device's OpenCL objects.

#include "oclrt/Runtime.h"
#include "oclrt/openmp/Dependences.h"

#include <variant>

using namespace aclang::oclrt;
using namespace aclang::oclrt::openmp;

extern "C" int omp_get_default_device();

namespace {

struct Interop {
  Device &device;
  bool hasQueue;
};

enum Status : int8_t {
  NoValue = 1,
  Success = 0,
  Empty = -1,
  OutOfRange = -2,
  IsInteger = -3,
  Other = -6,
};

/// In the order of the codes for a wrong type, from IsInteger down.
using Value = std::variant<intptr_t, void *, const char *>;

struct Property {
  const char *name;
  const char *type;
};

/// From `omp_ipr_fr_id`, which is -1, down.
constexpr std::array<Property, 9> properties = {{{"fr_id", "omp_interop_fr_t"},
                                                 {"fr_name", "const char *"},
                                                 {"vendor", "int"},
                                                 {"vendor_name", "const char *"},
                                                 {"device_num", "int"},
                                                 {"platform", "cl_platform_id"},
                                                 {"device", "cl_device_id"},
                                                 {"device_context", "cl_context"},
                                                 {"targetsync", "cl_command_queue"}}};

bool isProperty(int id) { return id < 0 && id >= -std::ssize(properties); }

Value valueOf(const Interop &interop, int id) {
  constexpr intptr_t opencl = 3;
  constexpr intptr_t unknownVendor = 0;
  NativeHandles handles = interop.device.backend().nativeHandles();
  const std::array<Value, properties.size()> values = {
      opencl,           "opencl",       unknownVendor,   "unknown",    interop.device.number(),
      handles.platform, handles.device, handles.context, handles.queue};
  return values[-1 - id];
}

template <class Wanted> Wanted get(const Interop *interop, int id, int *status) {
  int code = Success;
  Wanted result{};
  if (interop == nullptr)
    code = Empty;
  else if (!isProperty(id))
    code = OutOfRange;
  else if (id == -std::ssize(properties) && !interop->hasQueue)
    code = NoValue;
  else if (Value value = valueOf(*interop, id); const auto *found = std::get_if<Wanted>(&value))
    result = *found;
  else
    code = IsInteger - static_cast<int>(value.index());
  if (status != nullptr)
    *status = code;
  return result;
}

/// Every action is a point at which the program's commands and ours are all complete.
void synchronize(const Interop *interop, int32_t count, const Dependence *list) {
  waitFor({list, list + count});
  if (interop != nullptr)
    guarded({}, [&](Runtime &) { interop->device.backend().finish(); });
}

} // namespace

OCLRT_EXPORT void __tgt_interop_init(const void *, int32_t, Interop **interop, int32_t type,
                                     int32_t number, int32_t count, const Dependence *list,
                                     int32_t) {
  constexpr int32_t targetSync = 2;
  Device *device = guarded({}, [&](Runtime &runtime) {
    return runtime.device(number == -1 ? omp_get_default_device() : number);
  });
  *interop = device != nullptr ? new Interop{*device, type == targetSync} : nullptr;
  synchronize(*interop, count, list);
}

OCLRT_EXPORT void __tgt_interop_use(const void *, int32_t, Interop **interop, int32_t,
                                    int32_t count, const Dependence *list, int32_t) {
  synchronize(*interop, count, list);
}

OCLRT_EXPORT void __tgt_interop_destroy(const void *, int32_t, Interop **interop, int32_t,
                                        int32_t count, const Dependence *list, int32_t) {
  synchronize(*interop, count, list);
  delete *interop;
  *interop = nullptr;
}

OCLRT_EXPORT int omp_get_num_interop_properties(const Interop *) { return 0; }

OCLRT_EXPORT intptr_t omp_get_interop_int(const Interop *interop, int id, int *status) {
  return get<intptr_t>(interop, id, status);
}

OCLRT_EXPORT void *omp_get_interop_ptr(const Interop *interop, int id, int *status) {
  return get<void *>(interop, id, status);
}

OCLRT_EXPORT const char *omp_get_interop_str(const Interop *interop, int id, int *status) {
  return get<const char *>(interop, id, status);
}

OCLRT_EXPORT const char *omp_get_interop_name(const Interop *, int id) {
  return isProperty(id) ? properties[-1 - id].name : nullptr;
}

OCLRT_EXPORT const char *omp_get_interop_type_desc(const Interop *interop, int id) {
  return interop != nullptr && isProperty(id) ? properties[-1 - id].type : nullptr;
}

OCLRT_EXPORT const char *omp_get_interop_rc_desc(const Interop *, int status) {
  constexpr std::array descriptions = {
      "the property has no value",      "success",
      "the object is omp_interop_none", "there is no such property",
      "the property is an integer",     "the property is a pointer",
      "the property is a string",       "another error"};
  return status <= NoValue && status >= Other ? descriptions[NoValue - status] : nullptr;
}
