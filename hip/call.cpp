#include "hip/call.h"

#include <atomic>
#include <cstdio>
#include <iterator>
#include <utility>

namespace gantry::hip {
namespace {

struct ErrorRow {
  hipError_t error;
  const char* name;
  const char* text;
};

constexpr ErrorRow kErrors[] = {
#define __GANTRY_ERROR(name, number, text) {name, #name, text},
#include <hip/detail/errors.def>
#undef __GANTRY_ERROR
};

// The last row is that of hipErrorUnknown.
const ErrorRow& row_of(hipError_t error) {
  for (const ErrorRow& row : kErrors) {
    if (row.error == error) {
      return row;
    }
  }
  return kErrors[std::size(kErrors) - 1];
}

}  // namespace

void print_error(const char* message) {
  std::fprintf(stderr, "gantry: error: %s\n", message);
}

hipError_t translate(gantry_error_code code) {
  switch (code) {
    case GANTRY_SUCCESS:
      return hipSuccess;
    case GANTRY_ERROR_INVALID_ARGUMENT:
      return hipErrorInvalidValue;
    case GANTRY_ERROR_NOT_FOUND:
      return hipErrorNotFound;
    case GANTRY_ERROR_OUT_OF_MEMORY:
      return hipErrorOutOfMemory;
    case GANTRY_ERROR_UNSUPPORTED:
      return hipErrorNotSupported;
    case GANTRY_ERROR_INVALID_IMAGE:
      return hipErrorInvalidImage;
    case GANTRY_ERROR_UNAVAILABLE:
      return hipErrorNoDevice;
    case GANTRY_ERROR_INVALID_HANDLE:
      return hipErrorInvalidHandle;
    case GANTRY_ERROR_DEVICE_LOST:
      if (static constinit std::atomic_flag has_told; !has_told.test_and_set()) {
        print_error(gantry_last_error());
      }
      return hipErrorLaunchFailure;
    case GANTRY_ERROR_FAILED:
    case GANTRY_ERROR_COMPILATION:
      break;
  }
  return hipErrorUnknown;
}

hipError_t check_device(int device) {
  int count = 0;
  HIP_TRY(gantry_device_get_count(&count));
  HIP_TRY(require(count > 0, hipErrorNoDevice));
  return require(device >= 0 && device < count, hipErrorInvalidDevice);
}

GANTRY_HIP_EXPORT hipError_t hipGetLastError() {
  return std::exchange(this_thread.last_error, hipSuccess);
}

GANTRY_HIP_EXPORT hipError_t hipPeekAtLastError() {
  return this_thread.last_error;
}

GANTRY_HIP_EXPORT const char* hipGetErrorName(hipError_t error) {
  return row_of(error).name;
}

GANTRY_HIP_EXPORT const char* hipGetErrorString(hipError_t error) {
  return row_of(error).text;
}

}  // namespace gantry::hip
