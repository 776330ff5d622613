#include "plugins-nextgen/common/launch_environment.h"

namespace gantry {
namespace {

// The layout of LLVM's device runtime.
struct Record {
  uint32_t reduction_count;
  uint32_t reduction_iteration_count;
  uintptr_t reduction_buffer;
};

constexpr size_t kBufferOffset = 256;

}  // namespace

Result<void*> LaunchEnvironment::prepare(size_t reduction_bytes) {
  if (reduction_bytes == 0) {
    return as_pointer(UINTPTR_MAX);
  }
  if (reduction_bytes > buffer_bytes_) {
    GANTRY_TRY(queue_.drain());
    memory_.release(std::exchange(block_, {}));
    buffer_bytes_ = 0;
    GANTRY_ASSIGN(block_, memory_.allocate(kBufferOffset + reduction_bytes, kBufferOffset));
    const Record record = {.reduction_buffer = as_address(block_.address) + kBufferOffset};
    GANTRY_TRY(copier_.move(GANTRY_HOST_TO_DEVICE,
                            {as_address(&record), as_address(block_.address), sizeof record}));
    GANTRY_TRY(queue_.drain());
    buffer_bytes_ = reduction_bytes;
  }
  return block_.address;
}

}  // namespace gantry
