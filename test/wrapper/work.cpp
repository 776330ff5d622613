#include "test/wrapper/work.h"

#include "support/bytes.h"
#include "test/wrapper/handles.h"
#include "test/wrapper/options.h"

namespace gantry::wrapper {
namespace {

// Submits `work`, and notes it against the objects that it uses, which may be null.
Status submit(Queue& queue, std::string_view slot, std::initializer_list<Uses*> used,
              Queue::Submit work, uint32_t work_flags, gantry_ticket* ticket) {
  Queue::Call call(queue, slot);
  GANTRY_TRY(Options::get().inject(slot));
  GANTRY_TRY(queue.submit(std::move(work), work_flags, ticket));
  for (Uses* uses : used) {
    if (uses != nullptr) {
      uses->add(queue.last_use());
    }
  }
  return {};
}

void check_shape(const gantry_launch& launch, const gantry_device_info& info) {
  uint64_t block_threads = 1;
  for (int axis = 0; axis < 3; ++axis) {
    uint64_t blocks = launch.blocks[axis];
    uint64_t threads = launch.threads[axis];
    require(blocks > 0 && threads > 0 && blocks <= info.max_blocks[axis] &&
                blocks * threads <= info.max_grid_threads,
            "launch of {} blocks of {} threads along axis {}", blocks, threads, axis);
    block_threads *= threads;
  }
  require(block_threads <= launch.kernel->max_threads_per_block,
          "launch of {} threads per block, but the kernel allows {}", block_threads,
          launch.kernel->max_threads_per_block);
}

bool vendor_calls_it_pinned(const Device& device, const void* address, size_t bytes) {
  if (Options::get().minimal || inner().pointer_info == nullptr) {
    return false;
  }
  gantry_pointer_info info{};
  return Status(inner().pointer_info(device.inner, address, &info)).ok() &&
         info.kind == GANTRY_POINTER_PINNED && info.bytes >= bytes;
}

Uses* check_host_side(const Device& device, const void* address, size_t bytes) {
  Uses* uses = MemoryLedger::get().find_host_range(device, address, bytes);
  require(uses != nullptr || (device.info.features & GANTRY_FEATURE_COPIES_PAGEABLE) != 0 ||
              vendor_calls_it_pinned(device, address, bytes),
          "a copy names {} bytes of unpinned host memory at {}", bytes, address);
  return uses;
}

struct CheckedCopy {
  gantry_copy inner_copy;
  Uses* to_uses;
  Uses* from_uses;
};

CheckedCopy check_copy(const Device& device, const gantry_copy& copy, size_t to_bytes,
                       size_t from_bytes) {
  require(copy.bytes > 0, "a copy is empty");
  require(as_address(copy.to) + copy.bytes <= as_address(copy.from) ||
              as_address(copy.from) + copy.bytes <= as_address(copy.to),
          "the two sides of a copy overlap");
  CheckedCopy checked{copy};
  const Device* source = &device;
  if (copy.source_device != nullptr) {
    source = copy.source_device;
    require(copy.direction == GANTRY_DEVICE_TO_DEVICE && device.has_peer(source),
            "a copy names a source device that peer_enable has not accepted");
    checked.inner_copy.source_device = source->inner;
  }
  MemoryLedger& ledger = MemoryLedger::get();
  checked.to_uses = copy.direction == GANTRY_DEVICE_TO_HOST
                        ? check_host_side(device, copy.to, to_bytes)
                        : ledger.find_device_range(device, copy.to, to_bytes);
  checked.from_uses = copy.direction == GANTRY_HOST_TO_DEVICE
                          ? check_host_side(device, copy.from, from_bytes)
                          : ledger.find_device_range(*source, copy.from, from_bytes);
  return checked;
}

// Held work was accepted long ago, so when the wrapped plugin turns its shape down it is too late
// for the caller's own fallback. These two stand in for that.

Status copy_by_rows(gantry_queue* queue, const gantry_copy_rect& rect, uint32_t work_flags,
                    gantry_ticket* ticket) {
  gantry_copy row = rect.row;
  for (size_t index = 0; index < rect.rows; ++index) {
    row.to = as_pointer(as_address(rect.row.to) + index * rect.to_pitch);
    row.from = as_pointer(as_address(rect.row.from) + index * rect.from_pitch);
    GANTRY_TRY(inner().copy(queue, &row, 0, ticket));
  }
  return Status(inner().queue_mark(queue, work_flags, ticket));
}

Status fill_by_copy(gantry_device* device, gantry_queue* queue, void* address, uint8_t value,
                    size_t bytes, uint32_t work_flags, gantry_ticket* ticket) {
  void* pattern = nullptr;
  GANTRY_TRY(inner().mem_alloc(device, GANTRY_MEMORY_PINNED, bytes, 1, &pattern));
  std::memset(pattern, value, bytes);
  gantry_copy upload{GANTRY_HOST_TO_DEVICE, address, pattern, bytes};
  GANTRY_TRY(inner().copy(queue, &upload, 0, ticket));
  GANTRY_TRY(drain(queue));
  GANTRY_TRY(inner().mem_free(device, GANTRY_MEMORY_PINNED, pattern));
  return Status(inner().queue_mark(queue, work_flags, ticket));
}

}  // namespace

Status queue_mark(gantry_queue* handle, uint32_t work_flags, gantry_ticket* ticket) {
  auto work = [](gantry_queue* queue, uint32_t flags, gantry_ticket* inner_ticket) {
    return Status(inner().queue_mark(queue, flags, inner_ticket));
  };
  return submit(*handle->queue, "queue_mark", {}, work, work_flags, ticket);
}

Status launch(gantry_queue* handle, const gantry_launch* request, uint32_t work_flags,
              gantry_ticket* ticket) {
  gantry_module& module = *request->kernel->module;
  require(module.device == &handle->queue->device(), "launch of a kernel of another device");
  check_shape(*request, module.device->info);

  std::vector<std::vector<std::byte>> arguments;
  for (uint32_t index = 0; index < request->argument_count; ++index) {
    Bytes value = as_bytes(request->argument_values[index], request->argument_sizes[index]);
    arguments.emplace_back(value.begin(), value.end());
  }
  gantry_launch shape = *request;
  shape.kernel = request->kernel->inner;
  auto work = [shape, arguments](gantry_queue* queue, uint32_t flags,
                                 gantry_ticket* inner_ticket) mutable {
    std::vector<void*> values;
    std::vector<uint32_t> sizes;
    for (std::vector<std::byte>& argument : arguments) {
      values.push_back(argument.data());
      sizes.push_back(argument.size());
    }
    shape.argument_values = values.data();
    shape.argument_sizes = sizes.data();
    return Status(inner().launch(queue, &shape, flags, inner_ticket));
  };
  return submit(*handle->queue, "launch", {&module.uses}, work, work_flags, ticket);
}

Status copy(gantry_queue* handle, const gantry_copy* request, uint32_t work_flags,
            gantry_ticket* ticket) {
  CheckedCopy checked =
      check_copy(handle->queue->device(), *request, request->bytes, request->bytes);
  auto work = [checked](gantry_queue* queue, uint32_t flags, gantry_ticket* inner_ticket) {
    return Status(inner().copy(queue, &checked.inner_copy, flags, inner_ticket));
  };
  return submit(*handle->queue, "copy", {checked.to_uses, checked.from_uses}, work, work_flags,
                ticket);
}

Status copy_rect(gantry_queue* handle, const gantry_copy_rect* request, uint32_t work_flags,
                 gantry_ticket* ticket) {
  gantry_copy_rect rect = *request;
  require(rect.rows > 0 && rect.to_pitch >= rect.row.bytes && rect.from_pitch >= rect.row.bytes,
          "copy_rect has no rows, or a pitch shorter than a row");
  auto extent = [&](size_t pitch) { return (rect.rows - 1) * pitch + rect.row.bytes; };
  CheckedCopy checked =
      check_copy(handle->queue->device(), rect.row, extent(rect.to_pitch), extent(rect.from_pitch));
  rect.row = checked.inner_copy;
  auto work = [rect, held = handle->queue->delays()](gantry_queue* queue, uint32_t flags,
                                                     gantry_ticket* inner_ticket) {
    Status outcome(inner().copy_rect(queue, &rect, flags, inner_ticket));
    if (held && outcome.is(GANTRY_ERROR_UNSUPPORTED)) {
      return copy_by_rows(queue, rect, flags, inner_ticket);
    }
    return outcome;
  };
  return submit(*handle->queue, "copy_rect", {checked.to_uses, checked.from_uses}, work, work_flags,
                ticket);
}

Status fill(gantry_queue* handle, void* address, uint8_t value, size_t bytes, uint32_t work_flags,
            gantry_ticket* ticket) {
  const Device& device = handle->queue->device();
  Uses* uses = MemoryLedger::get().find_device_range(device, address, bytes);
  auto work = [=, owner = device.inner, held = handle->queue->delays()](
                  gantry_queue* queue, uint32_t flags, gantry_ticket* inner_ticket) {
    Status outcome(inner().fill(queue, address, value, bytes, flags, inner_ticket));
    if (held && outcome.is(GANTRY_ERROR_UNSUPPORTED)) {
      return fill_by_copy(owner, queue, address, value, bytes, flags, inner_ticket);
    }
    return outcome;
  };
  return submit(*handle->queue, "fill", {uses}, work, work_flags, ticket);
}

}  // namespace gantry::wrapper
