#include "plugins-nextgen/common/launch/launch_environment.h"

#include <algorithm>

#include "device/interface/records.h"

namespace gantry {
namespace {

using device::LaunchWord;

// The layout of LLVM's device runtime.
struct StockRecord {
  uint32_t reduction_count;
  uint32_t reduction_iteration_count;
  uintptr_t reduction_buffer;
};

}  // namespace

LaunchEnvironment::~LaunchEnvironment() {
  memory_.release(gantry_.block);
  memory_.release(stock_.block);
}

template <class Initialize>
Status LaunchEnvironment::grow(Buffer& buffer, const Buffer& wanted, Initialize initialize) {
  if (buffer.is_as_large_as(wanted)) [[likely]] {
    return {};
  }
  Buffer larger = {
      .counter_bytes = align_up(std::max(wanted.counter_bytes, buffer.counter_bytes),
                                LaunchWord::kBufferAlignment),
      .record_bytes = std::max(wanted.record_bytes, buffer.record_bytes),
  };
  GANTRY_TRY(queue_.drain());
  memory_.release(std::exchange(buffer, {}).block);
  Result<Allocator::Block> block =
      memory_.allocate(larger.counter_bytes + larger.record_bytes, LaunchWord::kBufferAlignment);
  GANTRY_TRY(block.status().within("the buffer of its teams reduction"));
  // Until it is ready it counts as too small, and is only kept to be released.
  buffer.block = larger.block = *block;
  GANTRY_TRY(initialize(larger));
  buffer = larger;
  return {};
}

Result<uintptr_t> LaunchEnvironment::prepare(const KernelTraits& kernel, const LaunchShape& shape) {
  return kernel.has_gantry_runtime ? prepare_for_gantry(kernel, shape)
                                   : prepare_for_stock(kernel, shape);
}

LaunchEnvironment::Buffer LaunchEnvironment::wanted_by(const KernelTraits& kernel,
                                                       const LaunchShape& shape) {
  const size_t record_bytes = kernel.environment.reduction_record_bytes;
  if (!kernel.has_gantry_runtime) {
    return {{}, sizeof(StockRecord), record_bytes * kernel.environment.reduction_records};
  }
  // Room for a full device from the start, so that a longer loop later does not grow it.
  const uint64_t teams = std::max(shape.blocks[0], kernel.resident_teams);
  return {{}, LaunchWord::counters_for(teams) * sizeof(uint32_t), teams * record_bytes};
}

bool LaunchEnvironment::is_ready_for(const KernelTraits& kernel, const LaunchShape& shape) const {
  return !kernel.environment.has_teams_reduction() ||
         (kernel.has_gantry_runtime ? gantry_ : stock_).is_as_large_as(wanted_by(kernel, shape));
}

Result<uintptr_t> LaunchEnvironment::prepare_for_gantry(const KernelTraits& kernel,
                                                        const LaunchShape& shape) {
  if (!kernel.environment.has_teams_reduction()) {
    return LaunchWord(0, shape.iterations_per_thread, shape.slices_loop).bits();
  }
  GANTRY_TRY(grow(gantry_, wanted_by(kernel, shape), [&](const Buffer& buffer) {
    return copier_.fill(buffer.start(), 0, buffer.counter_bytes);
  }));
  return LaunchWord(gantry_.records(), shape.iterations_per_thread, shape.slices_loop).bits();
}

Result<uintptr_t> LaunchEnvironment::prepare_for_stock(const KernelTraits& kernel,
                                                       const LaunchShape& shape) {
  if (!kernel.environment.has_teams_reduction()) {
    return UINTPTR_MAX;
  }
  auto upload_record = [&](const Buffer& buffer) -> Status {
    const StockRecord record = {.reduction_buffer = buffer.records()};
    GANTRY_TRY(
        copier_.move(GANTRY_HOST_TO_DEVICE, {as_address(&record), buffer.start(), sizeof record}));
    return queue_.drain();
  };
  GANTRY_TRY(grow(stock_, wanted_by(kernel, shape), upload_record));
  return stock_.start();
}

}  // namespace gantry
