#include "plugins-nextgen/opencl/copies.h"

#include <array>
#include <cstring>

#include "plugins-nextgen/opencl/kernel.h"

namespace gantry::opencl {
namespace {

// OpenCL copies rectangles only between buffers. Each work-item here takes a piece of one row.
constexpr uint64_t kPieceBytes = 32;
constexpr const char* kCopierSource = R"(
kernel void copy_rows(ulong to, ulong to_pitch, ulong from, ulong from_pitch, ulong bytes,
                      ulong rows, ulong piece_bytes) {
  const ulong pieces = (bytes + piece_bytes - 1) / piece_bytes;
  const ulong row = get_global_id(0) / pieces;
  const ulong start = get_global_id(0) % pieces * piece_bytes;
  for (ulong at = start; row < rows && at < min(bytes, start + piece_bytes); ++at) {
    ((global char*)to)[row * to_pitch + at] = ((global const char*)from)[row * from_pitch + at];
  }
})";
constexpr size_t kCopierParameters = 7;

struct Copier {
  const spirv::Outline::Function function = {
      .parameters = std::vector(
          kCopierParameters,
          spirv::Outline::Parameter{spirv::Outline::Parameter::kValue, sizeof(uint64_t)})};
  std::unique_ptr<gantry_kernel> kernel;
};

Result<gantry_kernel*> copier_of(gantry_device& device) {
  std::scoped_lock lock(device.making_copier);
  if (device.copier == nullptr) {
    const char* source = kCopierSource;
    GANTRY_ASSIGN(
        const Owned<cl_program> program,
        CL_CREATE(clCreateProgramWithSource, device.native_context(), 1, &source, nullptr));
    GANTRY_TRY(
        CL_CALL(clBuildProgram, program.get(), 1, &device.hardware.handle, "", nullptr, nullptr));
    const auto made = std::make_shared<Copier>();
    GANTRY_ASSIGN(made->kernel, make_kernel(device, program.get(), "copy_rows", made->function));
    device.copier = {made, made->kernel.get()};
  }
  return device.copier.get();
}

bool runs_host_functions(const Hardware& device) {
  return (device.number<cl_bitfield>(CL_DEVICE_EXECUTION_CAPABILITIES) & CL_EXEC_NATIVE_KERNEL) !=
         0;
}

// It needs no build, which would call the dynamic loader while the caller holds its stream's lock.
Status copy_rect_by_host_function(gantry_queue* queue, gantry_copy_rect rectangle,
                                  gantry_ticket* ticket) {
  auto copy_rows = [](void* argument) {
    const auto& copy = *static_cast<const gantry_copy_rect*>(argument);
    for (uint64_t row = 0; row < copy.rows; ++row) {
      std::memcpy(static_cast<std::byte*>(copy.row.to) + row * copy.to_pitch,
                  static_cast<const std::byte*>(copy.row.from) + row * copy.from_pitch,
                  copy.row.bytes);
    }
  };
  return queue->submit(ticket, [&](cl_command_queue native, cl_event* event) {
    return CL_CALL(clEnqueueNativeKernel, native, copy_rows, &rectangle, sizeof rectangle, 0,
                   nullptr, nullptr, 0, nullptr, event);
  });
}

// Where OpenCL's calls find an address.
struct Place {
  Place(const gantry_device& device, const void* address) {
    const std::optional<Allocation> allocation = device.find_allocation(address);
    is_allocated = allocation.has_value();
    if (allocation) {
      strategy = allocation->strategy;
      buffer = allocation->buffer;
      offset = as_address(address) - allocation->range.begin;
    }
  }

  bool is_allocated;
  Strategy strategy = Strategy::kSvm;
  cl_mem buffer = nullptr;
  size_t offset = 0;
};

}  // namespace

Status copy(gantry_queue* queue, const gantry_copy* copy, uint32_t flags, gantry_ticket* ticket) {
  const gantry_device& device = queue->device();
  const Place to(device, copy->to);
  const Place from(device, copy->from);
  // The driver would take a module's variable for the host's memory, unless it is USM, which
  // Intel's variables are.
  const bool may_be_variable = (copy->direction != GANTRY_DEVICE_TO_HOST && !to.is_allocated) ||
                               (copy->direction != GANTRY_HOST_TO_DEVICE && !from.is_allocated);
  if (may_be_variable && !device.hardware.has_only_host_memory() &&
      device.hardware.kind != Hardware::kIntelGpu) {
    const gantry_copy_rect row = {*copy, 1, copy->bytes, copy->bytes};
    return copy_rect(queue, &row, flags, ticket);
  }
  return queue->submit(ticket, [&](cl_command_queue native, cl_event* event) {
    if (to.buffer != nullptr && from.buffer != nullptr) {
      return CL_CALL(clEnqueueCopyBuffer, native, from.buffer, to.buffer, from.offset, to.offset,
                     copy->bytes, 0, nullptr, event);
    }
    if (to.buffer != nullptr) {
      return CL_CALL(clEnqueueWriteBuffer, native, to.buffer, CL_FALSE, to.offset, copy->bytes,
                     copy->from, 0, nullptr, event);
    }
    if (from.buffer != nullptr) {
      return CL_CALL(clEnqueueReadBuffer, native, from.buffer, CL_FALSE, from.offset, copy->bytes,
                     copy->to, 0, nullptr, event);
    }
    if (device.hardware.uses(Strategy::kUsm)) {
      return CL_CALL_IN(device.extensions(), clEnqueueMemcpyINTEL, native, CL_FALSE, copy->to,
                        copy->from, copy->bytes, 0, nullptr, event);
    }
    return CL_CALL(clEnqueueSVMMemcpy, native, CL_FALSE, copy->to, copy->from, copy->bytes, 0,
                   nullptr, event);
  });
}

Status copy_rect(gantry_queue* queue, const gantry_copy_rect* copy, uint32_t flags,
                 gantry_ticket* ticket) {
  const Hardware& hardware = queue->device().hardware;
  if (hardware.has_only_host_memory() && runs_host_functions(hardware)) {
    return copy_rect_by_host_function(queue, *copy, ticket);
  }
  GANTRY_ASSIGN(gantry_kernel * kernel, copier_of(queue->device()));
  const uint32_t threads = std::min(kernel->attributes.max_threads_per_block, 64U);
  const uint64_t blocks = divide_up(copy->rows * divide_up(copy->row.bytes, kPieceBytes), threads);
  if (blocks > UINT32_MAX) {
    return {GANTRY_ERROR_UNSUPPORTED, "the rectangle has too many pieces for one launch"};
  }
  std::array<uint64_t, kCopierParameters> arguments = {as_address(copy->row.to),
                                                       copy->to_pitch,
                                                       as_address(copy->row.from),
                                                       copy->from_pitch,
                                                       copy->row.bytes,
                                                       copy->rows,
                                                       kPieceBytes};
  std::array<void*, kCopierParameters> values{};
  std::ranges::transform(arguments, values.begin(), [](uint64_t& each) { return &each; });
  std::array<uint32_t, kCopierParameters> sizes{};
  sizes.fill(sizeof(uint64_t));
  const gantry_launch request = {.kernel = kernel,
                                 .blocks = {static_cast<uint32_t>(blocks), 1, 1},
                                 .threads = {threads, 1, 1},
                                 .argument_count = kCopierParameters,
                                 .argument_values = values.data(),
                                 .argument_sizes = sizes.data()};
  return launch(queue, &request, flags, ticket);
}

Status fill(gantry_queue* queue, void* address, uint8_t value, size_t bytes, uint32_t /*flags*/,
            gantry_ticket* ticket) {
  const gantry_device& device = queue->device();
  const Place place(device, address);
  if (!place.is_allocated) {
    return {GANTRY_ERROR_UNSUPPORTED, "OpenCL fills only its own allocations"};
  }
  return queue->submit(ticket, [&](cl_command_queue native, cl_event* event) {
    if (place.strategy == Strategy::kBuffers) {
      return CL_CALL(clEnqueueFillBuffer, native, place.buffer, &value, 1, place.offset, bytes, 0,
                     nullptr, event);
    }
    if (place.strategy == Strategy::kUsm) {
      return CL_CALL_IN(device.extensions(), clEnqueueMemFillINTEL, native, address, &value, 1,
                        bytes, 0, nullptr, event);
    }
    return CL_CALL(clEnqueueSVMMemFill, native, address, &value, 1, bytes, 0, nullptr, event);
  });
}

}  // namespace gantry::opencl
