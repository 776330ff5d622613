// Routines that read an interop object. The numbers are those of omp.h.
#include "libomptarget/api/routine.h"
#include "libomptarget/constructs/interop.h"

namespace gantry {
namespace {

enum Outcome : int {
  kNoValue = 1,
  kSuccess = 0,
  kEmpty = -1,
  kOutOfRange = -2,
  kTypeInt = -3,
  kTypePointer = -4,
  kTypeString = -5,
  kOther = -6,
};

struct Property {
  const char* name;
  Outcome type;
  const char* type_name;
  Result<intptr_t> (*read)(Interop& object);
};

template <auto Field>
Result<intptr_t> info_field(Interop& object) {
  return (intptr_t)(object.device().info().*Field);
}

template <auto Field>
Result<intptr_t> runtime_field(Interop& object) {
  return (intptr_t)(object.runtime().*Field);
}

template <gantry_native_kind Kind>
Result<intptr_t> native(Interop& object) {
  GANTRY_ASSIGN(void* handle, object.native_handle(Kind));
  return reinterpret_cast<intptr_t>(handle);
}

Result<intptr_t> device_number(Interop& object) {
  return intptr_t{object.device().number()};
}

// From omp_ipr_fr_id, which is -1, downwards.
constexpr Property kProperties[] = {
    {"fr_id", kTypeInt, "int", runtime_field<&ForeignRuntime::id>},
    {"fr_name", kTypeString, "const char *", runtime_field<&ForeignRuntime::name>},
    {"vendor", kTypeInt, "int", info_field<&gantry_device_info::vendor_id>},
    {"vendor_name", kTypeString, "const char *", info_field<&gantry_device_info::vendor>},
    {"device_num", kTypeInt, "int", device_number},
    {"platform", kTypePointer, "void *", native<GANTRY_NATIVE_PLATFORM>},
    {"device", kTypePointer, "void *", native<GANTRY_NATIVE_DEVICE>},
    {"device_context", kTypePointer, "void *", native<GANTRY_NATIVE_CONTEXT>},
    {"targetsync", kTypePointer, "void *", native<GANTRY_NATIVE_QUEUE>},
};

const Property* find_property(int id) {
  return id < 0 && id >= -static_cast<int>(std::size(kProperties)) ? &kProperties[-id - 1]
                                                                   : nullptr;
}

Outcome read(Interop* object, int id, Outcome type, intptr_t& value) {
  const Property* property = find_property(id);
  if (object == nullptr) {
    return kEmpty;
  }
  if (property == nullptr) {
    return kOutOfRange;
  }
  if (property->type != type) {
    return property->type;
  }
  Result<intptr_t> result = property->read(*object);
  if (result.status().is(GANTRY_ERROR_UNSUPPORTED)) {
    return kNoValue;
  }
  value = value_or_report("omp_get_interop_ptr", result);
  return result.ok() ? kSuccess : kOther;
}

intptr_t read(Interop* object, int id, Outcome type, int* code) {
  intptr_t value = 0;
  const Outcome result = read(object, id, type, value);
  if (code != nullptr) {
    *code = result;
  }
  return value;
}

}  // namespace

// There are none beyond the standard ones.
GANTRY_EXPORT int omp_get_num_interop_properties(Interop* /*object*/) noexcept {
  return 0;
}

GANTRY_EXPORT intptr_t omp_get_interop_int(Interop* object, int id, int* code) noexcept {
  return read(object, id, kTypeInt, code);
}

GANTRY_EXPORT void* omp_get_interop_ptr(Interop* object, int id, int* code) noexcept {
  return as_pointer(read(object, id, kTypePointer, code));
}

GANTRY_EXPORT const char* omp_get_interop_str(Interop* object, int id, int* code) noexcept {
  return static_cast<const char*>(as_pointer(read(object, id, kTypeString, code)));
}

GANTRY_EXPORT const char* omp_get_interop_name(Interop* /*object*/, int id) noexcept {
  const Property* property = find_property(id);
  return property != nullptr ? property->name : nullptr;
}

GANTRY_EXPORT const char* omp_get_interop_type_desc(Interop* object, int id) noexcept {
  const Property* property = find_property(id);
  return object != nullptr && property != nullptr ? property->type_name : nullptr;
}

GANTRY_EXPORT const char* omp_get_interop_rc_desc(Interop* /*object*/, int code) noexcept {
  constexpr const char* kDescriptions[] = {
      "the property has no value on this device",
      "success",
      "the object is omp_interop_none",
      "there is no such property",
      "the property is an integer; use omp_get_interop_int",
      "the property is a pointer; use omp_get_interop_ptr",
      "the property is a string; use omp_get_interop_str",
      "the device reported an error",
  };
  return code <= kNoValue && code >= kOther ? kDescriptions[kNoValue - code] : nullptr;
}

// libomp 19 forwards the routine above under this spelling.
GANTRY_EXPORT const char* omp_get_interop_rec_desc(Interop* object, int code) noexcept {
  return omp_get_interop_rc_desc(object, code);
}

GANTRY_EXPORT int ompx_interop_add_completion_callback(Interop* object,
                                                       void (*callback)(Interop*, void*),
                                                       void* data) noexcept {
  if (object == nullptr || callback == nullptr) {
    return kOther;
  }
  object->add_callback([=] { callback(object, data); });
  return kSuccess;
}

}  // namespace gantry
