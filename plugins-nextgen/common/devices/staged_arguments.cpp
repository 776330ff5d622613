#include "plugins-nextgen/common/devices/staged_arguments.h"

#include <cstring>

namespace gantry {

Result<std::unique_ptr<StagedArguments>> StagedArguments::allocate(Device& device, size_t bytes,
                                                                   size_t alignment) {
  auto take = [&](gantry_memory_kind kind, Allocator::Block& kept) -> Status {
    Result<Allocator::Block> block = device.memory(kind).allocate(bytes, alignment);
    GANTRY_TRY(block.status().within("the buffer of its arguments"));
    kept = *block;
    return {};
  };
  std::unique_ptr<StagedArguments> staged(new StagedArguments(device, bytes));
  GANTRY_TRY(take(GANTRY_MEMORY_PINNED, staged->pinned_));
  GANTRY_TRY(take(GANTRY_MEMORY_DEVICE, staged->on_device_));
  return staged;
}

StagedArguments::~StagedArguments() {
  device_.memory(GANTRY_MEMORY_PINNED).release(pinned_);
  device_.memory(GANTRY_MEMORY_DEVICE).release(on_device_);
}

uintptr_t StagedArguments::put(size_t offset, Bytes value) {
  std::memcpy(static_cast<std::byte*>(pinned_.address) + offset, value.data(), value.size());
  return as_address(on_device_.address) + offset;
}

Status StagedArguments::upload(Queue& queue) {
  const gantry_copy copy = {GANTRY_HOST_TO_DEVICE, on_device_.address, pinned_.address, bytes_};
  return queue.copy(copy, 0);
}

}  // namespace gantry
