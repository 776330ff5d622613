#include "plugins-nextgen/level_zero/loader.h"

#include <algorithm>

#include "support/system/shared_library.h"

namespace gantry::level_zero {
namespace {

struct KnownResult {
  ze_result_t result;
  const char* name;
  gantry_error_code code;
};

// The loader has no function that names a result.
#define RESULT(name, code) {ZE_RESULT_ERROR_##name, "ZE_RESULT_ERROR_" #name, GANTRY_ERROR_##code}
constexpr KnownResult kKnownResults[] = {
    RESULT(DEPENDENCY_UNAVAILABLE, FAILED),
    RESULT(DEVICE_IN_LOW_POWER_STATE, FAILED),
    RESULT(DEVICE_LOST, DEVICE_LOST),
    RESULT(DEVICE_REQUIRES_RESET, DEVICE_LOST),
    RESULT(HANDLE_OBJECT_IN_USE, FAILED),
    RESULT(INSUFFICIENT_PERMISSIONS, FAILED),
    RESULT(INVALID_ARGUMENT, INVALID_ARGUMENT),
    RESULT(INVALID_COMMAND_LIST_TYPE, INVALID_ARGUMENT),
    RESULT(INVALID_ENUMERATION, UNSUPPORTED),
    RESULT(INVALID_GLOBAL_NAME, NOT_FOUND),
    RESULT(INVALID_GLOBAL_WIDTH_DIMENSION, INVALID_ARGUMENT),
    RESULT(INVALID_GROUP_SIZE_DIMENSION, INVALID_ARGUMENT),
    RESULT(INVALID_KERNEL_ARGUMENT_INDEX, INVALID_ARGUMENT),
    RESULT(INVALID_KERNEL_ARGUMENT_SIZE, INVALID_ARGUMENT),
    RESULT(INVALID_KERNEL_ATTRIBUTE_VALUE, INVALID_ARGUMENT),
    RESULT(INVALID_KERNEL_NAME, NOT_FOUND),
    RESULT(INVALID_MODULE_UNLINKED, INVALID_IMAGE),
    RESULT(INVALID_NATIVE_BINARY, INVALID_IMAGE),
    RESULT(INVALID_NULL_HANDLE, INVALID_ARGUMENT),
    RESULT(INVALID_NULL_POINTER, INVALID_ARGUMENT),
    RESULT(INVALID_SIZE, INVALID_ARGUMENT),
    RESULT(INVALID_SYNCHRONIZATION_OBJECT, INVALID_ARGUMENT),
    RESULT(MODULE_BUILD_FAILURE, INVALID_IMAGE),
    RESULT(MODULE_LINK_FAILURE, INVALID_IMAGE),
    RESULT(NOT_AVAILABLE, FAILED),
    RESULT(OUT_OF_DEVICE_MEMORY, OUT_OF_MEMORY),
    RESULT(OUT_OF_HOST_MEMORY, OUT_OF_MEMORY),
    RESULT(OVERLAPPING_REGIONS, INVALID_ARGUMENT),
    RESULT(UNINITIALIZED, UNAVAILABLE),
    RESULT(UNKNOWN, FAILED),
    RESULT(UNSUPPORTED_ALIGNMENT, UNSUPPORTED),
    RESULT(UNSUPPORTED_ENUMERATION, UNSUPPORTED),
    RESULT(UNSUPPORTED_FEATURE, UNSUPPORTED),
    RESULT(UNSUPPORTED_SIZE, OUT_OF_MEMORY),
    RESULT(UNSUPPORTED_VERSION, UNSUPPORTED),
};
#undef RESULT

}  // namespace

constinit Loader ze{};

Status open_loader() {
  GANTRY_ASSIGN(SharedLibrary library, SharedLibrary::open("libze_loader.so.1"));
#define REQUIRED(name) GANTRY_TRY(library.bind(#name, ze.name));
#include "plugins-nextgen/level_zero/loader.def"
#undef REQUIRED
  library.bind_optional("zeInitDrivers", ze.zeInitDrivers);
  library.bind_optional("zeDevicePciGetPropertiesExt", ze.zeDevicePciGetPropertiesExt);
  return {};
}

Status describe_failure(ze_result_t result, const char* call) {
  const auto* known = std::ranges::find(kKnownResults, result, &KnownResult::result);
  if (known == std::end(kKnownResults)) {
    return error(GANTRY_ERROR_FAILED, "{}: error {:#x}", call, static_cast<uint32_t>(result));
  }
  return error(known->code, "{}: {}", call, known->name);
}

}  // namespace gantry::level_zero
