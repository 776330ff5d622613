#include "runtime/process/waiting.h"

#include "runtime/process/front_end.h"
#include "support/log.h"

namespace gantry {

Status wait_on(const DeviceHandle& device, const std::function<Result<bool>(Duration)>& is_over) {
  if (!device.is_in_callback()) {
    return front_end::wait(is_over);
  }
  GANTRY_ASSIGN(const bool was_over, is_over(Duration::zero()));
  if (was_over) {
    return {};
  }
  if (static constinit std::atomic_flag has_warned; !has_warned.test_and_set()) {
    log(GANTRY_LOG_WARN, "{}", DeviceHandle::kWaitInCallback);
  }
  GANTRY_ASSIGN(const bool is_over_now, is_over(DeviceHandle::kLongestWaitInCallback));
  if (is_over_now) {
    return {};
  }
  // A callback has nobody to return an error to.
  Status refusal =
      error(GANTRY_ERROR_UNSUPPORTED, "gave up after {} s: {}",
            DeviceHandle::kLongestWaitInCallback.count(), DeviceHandle::kWaitInCallback);
  log(GANTRY_LOG_ERROR, "{}", refusal.message());
  return refusal;
}

}  // namespace gantry
