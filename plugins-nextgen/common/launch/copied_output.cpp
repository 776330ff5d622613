#include "plugins-nextgen/common/launch/copied_output.h"

namespace gantry {

Status CopiedOutput::download(Queue& queue, size_t bytes) {
  GANTRY_TRY(
      queue.copy({GANTRY_DEVICE_TO_HOST, on_host_, on_device_, bytes}, GANTRY_WORK_HOST_WAITS));
  return queue.drain();
}

Status CopiedOutput::run(Queue& queue, const std::function<Status()>& launch) {
  const size_t bytes = OutputRing::bytes_for(ring_words_);
  std::scoped_lock lock(mutex_);
  if (!is_empty_) {
    const OutputRing cleared(on_host_, ring_words_);
    GANTRY_TRY(
        queue.copy({GANTRY_HOST_TO_DEVICE, on_device_, on_host_, bytes}, GANTRY_WORK_HOST_WAITS));
    GANTRY_TRY(queue.drain());
  }
  is_empty_ = false;
  GANTRY_TRY(launch());
  GANTRY_TRY(download(queue, sizeof(device::OutputBuffer)));

  const auto& head = *static_cast<const device::OutputBuffer*>(on_host_);
  const bool has_failed = head.failure.state != device::Failure::kNone;
  is_empty_ = head.reserved == 0 && head.dropped == 0 && !has_failed;
  if (is_empty_) {
    return {};
  }
  KernelOutput output(on_host_, ring_words_, queue.device().number());
  GANTRY_TRY(download(queue, bytes));
  output.flush_after_fault();
  // Some GPUs ignore the stray store with which that runtime traps.
  if (has_failed) {
    queue.device().mark_faulted("a kernel trapped");
  }
  return queue.device().health();
}

}  // namespace gantry
