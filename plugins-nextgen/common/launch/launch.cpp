#include "plugins-nextgen/common/launch/launch.h"

#include "plugins-nextgen/common/launch/copied_output.h"
#include "support/log.h"

namespace gantry {

Status Launch::submit(Queue& queue, uint32_t work_flags, LaunchTimestamps* timestamps) const {
  const gantry_launch launch = {
      .kernel = kernel.handle,
      .blocks = {shape.blocks[0], shape.blocks[1], shape.blocks[2]},
      .threads = {shape.threads[0], shape.threads[1], shape.threads[2]},
      .dynamic_shared_bytes = shape.dynamic_shared_bytes,
      .argument_count = static_cast<uint32_t>(sizes.size()),
      .argument_values = values.data(),
      .argument_sizes = sizes.data(),
  };
  log(GANTRY_LOG_TRACE, "device {}: launch {} with {} blocks of {} threads",
      queue.device().number(), kernel.name, shape.blocks[0], shape.threads[0]);
  auto submit = [&] { return queue.launch(launch, kernel.lasting_name, work_flags, timestamps); };
  return kernel.copied_output == nullptr ? submit() : kernel.copied_output->run(queue, submit);
}

Result<Launch> KernelArguments::prepare(LaunchEnvironment& environment, const Kernel& kernel,
                                        const LaunchShape& shape) {
  if (hidden_) {
    GANTRY_ASSIGN(values_.front(), environment.prepare(kernel.traits, shape));
  }
  addresses_.clear();
  if (packed_.empty()) [[likely]] {
    for (uintptr_t& value : values_) {
      addresses_.push_back(&value);
    }
    sizes_.assign(values_.size(), sizeof(uintptr_t));
    return Launch{kernel, shape, addresses_, sizes_};
  }
  // Any values are for parameters that the link has added, and follow the program's in the struct.
  const bool has_more = !values_.empty();
  values_.insert(values_.begin(), divide_up(packed_.size(), sizeof(uintptr_t)), 0);
  std::memcpy(values_.data(), packed_.data(), packed_.size());
  addresses_.push_back(values_.data());
  sizes_.assign(1, has_more ? values_.size() * sizeof(uintptr_t) : packed_.size());
  return Launch{kernel, shape, addresses_, sizes_};
}

}  // namespace gantry
