// The device's heap. Any thread of any kernel may call in, and none ever waits for another.
#pragma once

#include "device/base/base.h"

namespace gantry::device {

enum class Placement : uint8_t {
  kAnywhere,
  kAboveReserve,  // not in the lowest third
  kPacked,        // as low as it fits, which leaves few gaps but is slow for many threads at once
};

// Aligned to a granule. Null if there is no room.
void* allocate(uint64_t bytes, Placement placement = Placement::kAnywhere);
// For the runtime's own needs, where the program has no way to hear of a failure.
void* allocate_or_fail(uint64_t bytes);
// `bytes` is what was asked for.
void release(void* address, uint64_t bytes);

uint32_t granule_number(const void* address);
void* granule_address(uint32_t number);

// Blocks that remember their size, as malloc's do. `alignment` is a power of two.
void* allocate_block(uint64_t bytes, uint64_t alignment);
void* allocate_cleared_block(uint64_t count, uint64_t bytes_each, uint64_t alignment);
// As realloc.
void* resize_block(void* block, uint64_t bytes, uint64_t alignment);
// Accepts null.
void release_block(void* block);

}  // namespace gantry::device
