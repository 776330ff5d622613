#include "plugins-nextgen/common/launch/kernel_trail.h"

namespace gantry {

Result<KernelTrail::Step> KernelTrail::add(const Kernel& kernel, Queue& queue, Copier& copier) {
  if (queue.device().has(GANTRY_FEATURE_NAMES_FAULTS)) {
    return Step{.work_flags = GANTRY_WORK_HOST_WAITS};
  }
  if (length_ > 0 && names_[length_ - 1].load(std::memory_order_relaxed) == kernel.lasting_name) {
    return Step();
  }
  if (shown_.position == nullptr) [[unlikely]] {
    GANTRY_ASSIGN(const Allocator::Block block,
                  coherent_.allocate(device::kStartMarks, device::kStartMarks));
    shown_.position = new (block.address) std::atomic<uint8_t>;
  }
  const size_t number = length_++;
  names_[number].store(kernel.lasting_name, std::memory_order_relaxed);
  if (number == 0) {
    shown_.position->store(0, std::memory_order_relaxed);
    queue.follow_trail(&shown_);
    return Step();
  }
  if (kernel.traits.needs.takes_start_mark != 0) {
    return Step{.start_mark = as_address(shown_.position) + number};
  }
  GANTRY_TRY(copier.fill(as_address(shown_.position), number, 1));
  return Step();
}

void KernelTrail::clear(Queue& queue) {
  queue.follow_trail(nullptr);
  length_ = 0;
}

}  // namespace gantry
