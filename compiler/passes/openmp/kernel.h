// What the passes know of an OpenMP kernel, and what they tell the host about it.
#pragma once

#include <optional>

#include "compiler/passes/ir/ir.h"
#include "device/interface/records.h"

namespace gantry::passes {

// On a kernel whose serial code every thread may run on copies of its own, if it has no parallel
// region.
constexpr const char* kMaySpreadAttribute = "gantry-may-spread";

// On a kernel that is nothing but a combined loop, which fuse-combined-loops has made one loop.
constexpr const char* kOneLoopAttribute = "gantry-one-loop";

// How many of a kernel's registers hold what CUDA would keep in constant memory.
constexpr const char* kHeldWordsAttribute = "gantry-held-words";

// The fields of KERNEL_kernel_environment that the host reads.
class KernelRecord {
 public:
  enum Field : unsigned {
    kLaunchMode = 2,
    kMaxThreads = 4,
    kReductionRecordBytes = 7,
    kReductionRecords = 8,
  };
  // The values of kLaunchMode. A loop's count sizes the grid by threads only under the second.
  enum LaunchMode : int64_t { kWithMainWarp = 1, kByThreads = 2, kByTeams = 3 };

  // Empty for a kernel that does not start the runtime, such as an ompx_bare one.
  static std::optional<KernelRecord> of(llvm::Function& kernel);

  int64_t get(Field field) const;
  void set(Field field, int64_t value) const;

 private:
  explicit KernelRecord(llvm::GlobalVariable* variable) : variable_(variable) {}

  llvm::GlobalVariable* variable_;
};

// Those that have a record.
std::vector<std::pair<llvm::Function*, KernelRecord>> openmp_kernels(llvm::Module& module);

// Sets one figure of what the host is told. A kernel gets no record for a zero.
void set_need(llvm::Function& kernel, uint32_t device::KernelNeeds::* figure, uint64_t value);

}  // namespace gantry::passes
