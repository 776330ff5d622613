#include "plugins-nextgen/host/grid.h"

#include <algorithm>
#include <csetjmp>

#include "support/plugin/kernel_arguments.h"
#include "support/system/shared_library.h"

namespace gantry::host {
namespace {

// Each worker claims about this many chunks of blocks, so that uneven blocks even out.
constexpr uint64_t kChunksPerWorker = 16;

// With libomp's threads, a grid obeys OMP_NUM_THREADS and the program's affinity settings, and does
// not compete with threads that spin after a parallel region. Without libomp it has one worker.
struct Libomp {
  void (*parallel)(void (*body)(void*), void* argument, unsigned threads, unsigned flags);
  int (*max_threads)();
};

const Libomp& libomp() {
  static const Libomp kFound = [] {
    Libomp found{};
    if (Result<SharedLibrary> library = SharedLibrary::open("libomp.so.5"); library.ok()) {
      library->bind_optional("GOMP_parallel", found.parallel);
      library->bind_optional("omp_get_max_threads", found.max_threads);
    }
    return found;
  }();
  return kFound;
}

unsigned available_workers() {
  const Libomp& library = libomp();
  return library.parallel != nullptr && library.max_threads != nullptr ? library.max_threads() : 1;
}

// A kernel's frames hold nothing that needs unwinding, so a failure jumps over them.
struct Escape {
  std::jmp_buf place;
  cpu::Failure failure;
};

constinit thread_local Escape escape{};

[[noreturn]] void leave_kernel(const cpu::Failure* failure) {
  escape.failure = *failure;
  std::longjmp(escape.place, 1);
}

Status describe(const cpu::Failure& failure, const cpu::Block& block) {
  const std::string what = failure.condition == nullptr
                               ? "a kernel trapped"
                               : fmt::format("{}:{}: {}: assertion `{}` failed", failure.file,
                                             failure.line, failure.function, failure.condition);
  return error(GANTRY_ERROR_DEVICE_LOST, "{} in block ({}, {}, {})", what, block.index[0],
               block.index[1], block.index[2]);
}

Status check(const GridKernel& kernel, const gantry_launch& launch) {
  GANTRY_TRY(check_each_argument(launch, kernel.parameters));
  // Three 32-bit factors can overflow any integer.
  const double threads = 1.0 * launch.threads[0] * launch.threads[1] * launch.threads[2];
  if (const uint32_t most = kernel.attributes().max_threads_per_block; threads > most) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the kernel allows {} threads in a block, not {}",
                 most, threads);
  }
  return {};
}

}  // namespace

Result<GridKernel> GridKernel::read(void* function, Bytes record) {
  GridKernel kernel = {reinterpret_cast<cpu::Kernel>(function),
                       read_at<cpu::KernelRecord>(record, 0).value_or(cpu::KernelRecord{})};
  if (kernel.record.interface_version != cpu::kInterfaceVersion) {
    return error(GANTRY_ERROR_INVALID_IMAGE,
                 "the kernel was compiled for version {} of the CPU's interface, and this library "
                 "has version {}; compile it again",
                 kernel.record.interface_version, cpu::kInterfaceVersion);
  }
  for (size_t index = 0; index < kernel.record.parameter_count; ++index) {
    const auto parameter =
        read_at<cpu::Parameter>(record, sizeof kernel.record + index * sizeof(cpu::Parameter));
    if (!parameter) {
      return Status(GANTRY_ERROR_INVALID_IMAGE, "the kernel's record is truncated");
    }
    kernel.parameters.push_back(*parameter);
  }
  return kernel;
}

gantry_kernel_attributes GridKernel::attributes() const {
  return {.max_threads_per_block = std::min(record.max_threads, cpu::kMostThreads),
          .warp_size = cpu::kWarpSize,
          .registers = GANTRY_UNKNOWN,
          .private_bytes = record.frame_bytes,
          .static_shared_bytes = record.static_shared_bytes};
}

Status Grid::reserve(size_t bytes) {
  if (bytes > capacity_) {
    memory_.reset(static_cast<char*>(std::aligned_alloc(cpu::kBufferAlignment, bytes)));
    capacity_ = memory_ != nullptr ? bytes : 0;
  }
  return bytes <= capacity_
             ? Status()
             : error(GANTRY_ERROR_OUT_OF_MEMORY, "the grid needs {} bytes of host memory", bytes);
}

Status Grid::prepare(const GridKernel& kernel, const gantry_launch& launch) {
  GANTRY_TRY(check(kernel, launch));
  function_ = kernel.function;
  std::ranges::copy(launch.threads, shape_.threads);
  std::ranges::copy(launch.blocks, shape_.blocks);
  block_count_ = uint64_t{launch.blocks[0]} * launch.blocks[1] * launch.blocks[2];
  worker_count_ = std::clamp<uint64_t>(block_count_, 1, available_workers());
  blocks_at_a_time_ = std::max<uint64_t>(block_count_ / (worker_count_ * kChunksPerWorker), 1);

  uint64_t end = 0;
  for (const auto [offset, bytes] : kernel.parameters) {
    end = std::max(end, uint64_t{offset} + bytes);
  }
  const uint64_t threads = launch.threads[0] * launch.threads[1] * launch.threads[2];
  argument_bytes_ = align_up(end, cpu::kBufferAlignment);
  shared_bytes_ = align_up(launch.dynamic_shared_bytes, cpu::kBufferAlignment);
  worker_bytes_ =
      shared_bytes_ + align_up(threads * kernel.record.frame_bytes, cpu::kBufferAlignment);
  GANTRY_TRY(reserve(argument_bytes_ + worker_count_ * worker_bytes_));
  for (uint32_t index = 0; index < launch.argument_count; ++index) {
    const auto [offset, bytes] = kernel.parameters[index];
    std::memcpy(memory_.get() + offset, launch.argument_values[index], bytes);
  }
  return {};
}

Status Grid::run() {
  next_worker_ = 0;
  next_block_ = 0;
  failed_ = false;
  if (worker_count_ == 1) {
    work();
  } else {
    libomp().parallel([](void* grid) { static_cast<Grid*>(grid)->work(); }, this, worker_count_, 0);
  }
  return std::move(failure_);
}

void Grid::work() {
  cpu::Block block = shape_;
  block.arguments = memory_.get();
  block.dynamic_shared = memory_.get() + argument_bytes_ + next_worker_++ * worker_bytes_;
  block.frames = block.dynamic_shared + shared_bytes_;
  block.fail = leave_kernel;
  if (!run_blocks(block) && !failed_.exchange(true)) {
    failure_ = describe(escape.failure, block);
  }
}

// Blocks start in order, as kernels that wait for an earlier block assume.
bool Grid::run_blocks(cpu::Block& block) {
  if (setjmp(escape.place) != 0) {
    return false;
  }
  for (uint64_t first = next_block_.fetch_add(blocks_at_a_time_); first < block_count_ && !failed_;
       first = next_block_.fetch_add(blocks_at_a_time_)) {
    const uint64_t end = std::min(first + blocks_at_a_time_, block_count_);
    for (uint64_t number = first; number < end; ++number) {
      block.index[0] = number % block.blocks[0];
      block.index[1] = number / block.blocks[0] % block.blocks[1];
      block.index[2] = number / block.blocks[0] / block.blocks[1];
      function_(&block);
    }
  }
  return true;
}

}  // namespace gantry::host
