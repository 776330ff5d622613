// Only the host knows the devices' identifiers, and OpenMP leaves these routines' effect in a
// region open. They fail as they do on the host for a device that does not exist.
#include "device/base/base.h"

namespace gantry::device {

extern "C" const char* omp_get_uid_from_device(int32_t /*number*/) {
  return nullptr;
}

extern "C" int32_t omp_get_device_from_uid(const char* /*uid*/) {
  constexpr int32_t kInvalidDevice = -2;
  return kInvalidDevice;
}

}  // namespace gantry::device
