#include "plugins-nextgen/amdgpu/rocr.h"

#include "support/log.h"
#include "support/system/shared_library.h"

namespace gantry::amdgpu {
namespace {

gantry_error_code classify(hsa_status_t status) {
  switch (status) {
    case HSA_STATUS_ERROR_OUT_OF_RESOURCES:
    case HSA_STATUS_ERROR_INVALID_ALLOCATION:  // more than the pool could ever give
      return GANTRY_ERROR_OUT_OF_MEMORY;
    case HSA_STATUS_ERROR_INVALID_ARGUMENT:
      return GANTRY_ERROR_INVALID_ARGUMENT;
    case HSA_STATUS_ERROR_INVALID_SYMBOL_NAME:
      return GANTRY_ERROR_NOT_FOUND;
    case HSA_STATUS_ERROR_INCOMPATIBLE_ARGUMENTS:
    case HSA_STATUS_ERROR_INVALID_CODE_OBJECT:
    case HSA_STATUS_ERROR_INVALID_ISA_NAME:
    case HSA_STATUS_ERROR_VARIABLE_UNDEFINED:
      return GANTRY_ERROR_INVALID_IMAGE;
    default:
      return GANTRY_ERROR_FAILED;
  }
}

// AMD's packages leave their folder off the loader's path.
Result<SharedLibrary> open_library() {
  Result<SharedLibrary> library = SharedLibrary::open("libhsa-runtime64.so.1");
  if (library.ok()) {
    return library;
  }
  Result<SharedLibrary> packaged = SharedLibrary::open("/opt/rocm/lib/libhsa-runtime64.so.1");
  return std::move(packaged.ok() ? packaged : library);
}

}  // namespace

constinit Rocr rocr{};

Status bind_rocr() {
  GANTRY_ASSIGN(SharedLibrary library, open_library());
#define REQUIRED(name) GANTRY_TRY(library.bind(#name, rocr.name));
#define OPTIONAL(name, type) library.bind_optional(#name, rocr.name);
#include "plugins-nextgen/amdgpu/rocr.def"
#undef OPTIONAL
#undef REQUIRED
  return {};
}

std::string describe(hsa_status_t status) {
  const char* words = nullptr;
  if (rocr.hsa_status_string(status, &words) != HSA_STATUS_SUCCESS) {
    words = "error";
  }
  // Some of ROCr's texts go on for several sentences.
  std::string_view text = words;
  return fmt::format("{} ({:#x})", text.substr(0, text.find('.')), static_cast<int>(status));
}

Status describe_failure(hsa_status_t status, const char* call) {
  return error(classify(status), "{}: {}", call, describe(status));
}

void warn_if_failed(const Status& status) {
  if (!status.ok()) {
    log(GANTRY_LOG_WARN, "amdgpu: {}", status.message());
  }
}

Status agent_info(hsa_agent_t agent, int attribute, void* value) {
  return ROCR_CALL(hsa_agent_get_info, agent, static_cast<hsa_agent_info_t>(attribute), value);
}

}  // namespace gantry::amdgpu
