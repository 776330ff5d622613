#include "plugins-nextgen/common/output/output_service.h"

#include <algorithm>

#include "support/log.h"

namespace gantry {

void OutputService::add(std::unique_ptr<KernelOutput> output) {
  outputs_[count_] = std::move(output);
  if (++count_ > 1) {
    return;
  }
  if (Status started = thread_.start("gantry-output", [this] { return poll(); }); !started.ok()) {
    log(GANTRY_LOG_WARN, "what kernels print is written only while Gantry waits for them: {}",
        started.message());
  }
}

void OutputService::close() {
  thread_.stop();
  count_ = 0;
}

bool OutputService::poll() {
  bool got_further = false;
  for (const std::unique_ptr<KernelOutput>& output : outputs()) {
    got_further |= output->poll();
  }
  return got_further;
}

void OutputService::flush() {
  for (const std::unique_ptr<KernelOutput>& output : outputs()) {
    output->flush();
  }
}

void OutputService::flush_after_fault() {
  for (const std::unique_ptr<KernelOutput>& output : outputs()) {
    output->flush_after_fault();
  }
}

bool OutputService::has_trapped() const {
  return std::ranges::any_of(outputs(), &KernelOutput::has_trapped);
}

}  // namespace gantry
