#include "plugins-nextgen/common/launch_environment.h"

#include <algorithm>

#include "device/host_interface.h"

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
Status LaunchEnvironment::grow(Buffer& buffer, size_t counter_bytes, size_t record_bytes,
                               Initialize initialize) {
  if (counter_bytes <= buffer.counter_bytes && record_bytes <= buffer.record_bytes) [[likely]] {
    return {};
  }
  Buffer larger = {
      .counter_bytes =
          align_up(std::max(counter_bytes, buffer.counter_bytes), LaunchWord::kBufferAlignment),
      .record_bytes = std::max(record_bytes, buffer.record_bytes),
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
                                   : prepare_for_stock(kernel.environment);
}

Result<uintptr_t> LaunchEnvironment::prepare_for_gantry(const KernelTraits& kernel,
                                                        const LaunchShape& shape) {
  if (!kernel.environment.has_teams_reduction()) {
    return LaunchWord(0, shape.iterations_per_thread).bits();
  }
  // Room for a full device from the start, so that a longer loop later does not grow it.
  const uint64_t teams = std::max(shape.blocks[0], kernel.resident_teams);
  GANTRY_TRY(grow(gantry_, LaunchWord::counters_for(teams) * sizeof(uint32_t),
                  teams * kernel.environment.reduction_record_bytes, [&](const Buffer& buffer) {
                    return copier_.fill(buffer.start(), 0, buffer.counter_bytes);
                  }));
  return LaunchWord(gantry_.records(), shape.iterations_per_thread).bits();
}

Result<uintptr_t> LaunchEnvironment::prepare_for_stock(const KernelEnvironment& kernel) {
  if (!kernel.has_teams_reduction()) {
    return UINTPTR_MAX;
  }
  const size_t bytes = size_t{1} * kernel.reduction_record_bytes * kernel.reduction_records;
  auto upload_record = [&](const Buffer& buffer) -> Status {
    const StockRecord record = {.reduction_buffer = buffer.records()};
    GANTRY_TRY(
        copier_.move(GANTRY_HOST_TO_DEVICE, {as_address(&record), buffer.start(), sizeof record}));
    return queue_.drain();
  };
  GANTRY_TRY(grow(stock_, sizeof(StockRecord), bytes, upload_record));
  return stock_.start();
}

}  // namespace gantry
