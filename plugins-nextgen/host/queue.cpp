#include "plugins-nextgen/host/queue.h"

#include <algorithm>

#include "plugins-nextgen/host/controls.h"

namespace gantry::host {
namespace {

constexpr uint64_t kLongestWaitNanoseconds = 1'000'000'000;

Status prepare_signature(gantry_queue& queue, uint32_t count) {
  if (queue.signature.rtype != nullptr && queue.signature.nargs == count) {
    return {};
  }
  queue.arguments.resize(count);
  queue.argument_addresses.clear();
  for (uintptr_t& argument : queue.arguments) {
    queue.argument_addresses.push_back(&argument);
  }
  queue.argument_types.resize(count, &ffi_type_pointer);
  ffi_status code = ffi_prep_cif(&queue.signature, FFI_DEFAULT_ABI, count, &ffi_type_void,
                                 queue.argument_types.data());
  if (code != FFI_OK) {
    queue.signature.rtype = nullptr;
    return error(GANTRY_ERROR_FAILED, "ffi_prep_cif: error {}", static_cast<int>(code));
  }
  return {};
}

// Nothing says what such a function's parameters are. Those of a target region are all words.
Status prepare_call(gantry_queue& queue, const gantry_launch& launch) {
  auto is_one = [](uint32_t extent) { return extent == 1; };
  if (!std::ranges::all_of(launch.blocks, is_one) || !std::ranges::all_of(launch.threads, is_one)) {
    return {GANTRY_ERROR_INVALID_ARGUMENT,
            "a plain function runs as one block of one thread; for a grid, compile it with "
            "gantry_compile or gantry-rtc"};
  }
  GANTRY_TRY(prepare_signature(queue, launch.argument_count));
  for (uint32_t i = 0; i < launch.argument_count; ++i) {
    if (launch.argument_sizes[i] != sizeof(uintptr_t)) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "argument {} has {} bytes; a plain function takes only pointers and {}-byte "
                   "integers, and a kernel from gantry_compile or gantry-rtc takes anything",
                   i, launch.argument_sizes[i], sizeof(uintptr_t));
    }
    std::memcpy(&queue.arguments[i], launch.argument_values[i], sizeof(uintptr_t));
  }
  return {};
}

void call_kernel(void* argument) {
  auto& queue = *static_cast<gantry_queue*>(argument);
  if (queue.kernel.image != nullptr) {
    queue.kernel.image->run_destructors();
  } else if (queue.kernel.grid != nullptr) {
    queue.fault = queue.grid.run();
  } else {
    ffi_call(&queue.signature, queue.kernel.function, nullptr, queue.argument_addresses.data());
    restore_controls();
  }
}

}  // namespace

Status queue_create(gantry_device* /*device*/, uint32_t /*queue_flags*/, gantry_queue** queue) {
  *queue = new gantry_queue;
  return {};
}

Status queue_mark(gantry_queue* queue, uint32_t /*flags*/, gantry_ticket* ticket) {
  *ticket = ++queue->submitted;
  return {};
}

Status queue_poll(gantry_queue* queue, gantry_ticket* completed) {
  return queue_wait(queue, 0, 0, completed);
}

Status queue_wait(gantry_queue* queue, gantry_ticket ticket, uint64_t timeout_nanoseconds,
                  gantry_ticket* completed) {
  const uint64_t timeout =
      ticket < queue->launched ? 0 : std::min(timeout_nanoseconds, kLongestWaitNanoseconds);
  if (!queue->thread.wait(Duration(timeout))) {
    *completed = queue->launched - 1;
    return {};
  }
  *completed = queue->submitted;
  return queue->fault.ok() ? Status() : queue->fault.clone();
}

Status launch(gantry_queue* queue, const gantry_launch* launch, uint32_t flags,
              gantry_ticket* ticket) {
  queue->thread.wait();
  if (!queue->fault.ok()) {
    return queue->fault.clone();
  }
  const GridKernel* grid = launch->kernel->grid;
  GANTRY_TRY(grid != nullptr ? queue->grid.prepare(*grid, *launch) : prepare_call(*queue, *launch));
  queue->kernel = *launch->kernel;
  // Destructors run under the dynamic linker's lock, which another thread might need.
  if (on_initial_thread() || queue->kernel.image != nullptr) {
    GANTRY_TRY(queue->stack.run(call_kernel, queue));
  } else {
    GANTRY_TRY(queue->thread.start({call_kernel, queue}));
  }
  queue->launched = queue->submitted + 1;
  return queue_mark(queue, flags, ticket);
}

Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket) {
  queue->thread.wait();
  std::memcpy(copy->to, copy->from, copy->bytes);
  return queue_mark(queue, flags, ticket);
}

Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket) {
  queue->thread.wait();
  for (size_t row = 0; row < copy->rows; ++row) {
    std::memcpy(static_cast<std::byte*>(copy->row.to) + row * copy->to_pitch,
                static_cast<const std::byte*>(copy->row.from) + row * copy->from_pitch,
                copy->row.bytes);
  }
  return queue_mark(queue, flags, ticket);
}

Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t flags,
            gantry_ticket* ticket) {
  queue->thread.wait();
  std::memset(address, value, bytes);
  return queue_mark(queue, flags, ticket);
}

}  // namespace gantry::host
