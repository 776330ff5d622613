// Runs the kernels that run-time compilation makes for the CPU. One call of such a kernel runs a
// whole block, and libomp's threads share the blocks out.
#pragma once

#include <atomic>
#include <memory>
#include <vector>

#include "device/interface/cpu.h"
#include "gantry/plugin.h"
#include "support/bytes.h"
#include "support/status.h"

namespace gantry::host {

// Immutable, so any thread may use it.
struct GridKernel {
  // Trusts nothing in `record`.
  static Result<GridKernel> read(void* function, Bytes record);

  gantry_kernel_attributes attributes() const;

  cpu::Kernel function;
  cpu::KernelRecord record;
  std::vector<cpu::Parameter> parameters;
};

// One launch at a time. It keeps its memory for the next. Calls never overlap.
class Grid {
 public:
  // Checks the launch and copies its arguments.
  Status prepare(const GridKernel& kernel, const gantry_launch& launch);
  // On one of libomp's initial threads. A trap or a failed assertion is GANTRY_ERROR_DEVICE_LOST.
  Status run();

 private:
  Status reserve(size_t bytes);
  void work();
  // False if the kernel has failed.
  bool run_blocks(cpu::Block& block);

  cpu::Kernel function_ = nullptr;
  cpu::Block shape_{};
  uint64_t block_count_ = 0;
  uint64_t blocks_at_a_time_ = 1;
  unsigned worker_count_ = 1;

  // The arguments, and then for each worker its dynamic shared memory and its frames.
  std::unique_ptr<char, void (*)(void*)> memory_ = {nullptr, std::free};
  size_t capacity_ = 0;
  size_t argument_bytes_ = 0;
  size_t shared_bytes_ = 0;
  size_t worker_bytes_ = 0;

  std::atomic<unsigned> next_worker_ = 0;
  std::atomic<uint64_t> next_block_ = 0;
  std::atomic<bool> failed_ = false;
  Status failure_;  // written by the worker that sets `failed_`
};

}  // namespace gantry::host
