#include "plugins-nextgen/common/memory/memory_choice.h"

#include <algorithm>
#include <array>

#include "support/log.h"
#include "support/settings.h"

namespace gantry {
namespace {

// In the order of GANTRY_ALLOC's values.
std::array<gantry_memory_kind, 3> choices(const DeviceHandle& device) {
  return {GANTRY_MEMORY_DEVICE, GANTRY_MEMORY_SHARED, host_memory_kind(device)};
}

}  // namespace

bool has_kind(const DeviceHandle& device, gantry_memory_kind kind) {
  return (device.info().missing_memory_kinds & 1U << kind) == 0;
}

gantry_memory_kind host_memory_kind(const DeviceHandle& device) {
  return device.has(GANTRY_FEATURE_COMPUTES_IN_PINNED) ? GANTRY_MEMORY_PINNED
                                                       : GANTRY_MEMORY_COHERENT;
}

gantry_memory_kind nearest_memory_kind(const DeviceHandle& device) {
  for (gantry_memory_kind kind : choices(device)) {
    if (has_kind(device, kind)) {
      return kind;
    }
  }
  return GANTRY_MEMORY_DEVICE;
}

gantry_memory_kind mapped_memory_kind(const DeviceHandle& device) {
  if (!settings().is_set(Setting::kAlloc)) {
    return GANTRY_MEMORY_DEVICE;
  }
  const gantry_memory_kind kind = choices(device).at(settings().number(Setting::kAlloc));
  if (has_kind(device, kind)) {
    return kind;
  }
  log(GANTRY_LOG_WARN, "GANTRY_ALLOC: {} has no {} memory, so the default is used",
      device.describe(), settings().text(Setting::kAlloc));
  return GANTRY_MEMORY_DEVICE;
}

}  // namespace gantry
