// One run of a kernel over a grid. Its work-items are fibers, which take turns of seeded length.
//
// Only one thread at a time may run any launch: translated code finds its work-item in a global.
#pragma once

#include <array>
#include <memory>
#include <string>
#include <vector>

#include "simulators/common/random.h"
#include "simulators/level_zero/executor/global_view.h"

namespace gantry::sim::ze {

class WorkGroup;

using Extent = std::array<uint32_t, 3>;

constexpr uint64_t volume(const Extent& extent) {
  return uint64_t{extent[0]} * extent[1] * extent[2];
}

constexpr uint64_t kDefaultSubGroupSize = 16;
constexpr uint64_t kPrintfBytes = 4 * kMiB;

inline uint64_t sub_group_size(const abi::Kernel& kernel) {
  return kernel.required_sub_group_size != 0 ? kernel.required_sub_group_size
                                             : kDefaultSubGroupSize;
}

// All that is fixed when a launch is appended. The module that it points into outlives it.
struct Dispatch {
  // Where a work-group variable or argument lies in its group's memory.
  struct Slot {
    uint64_t offset = 0;
    uint64_t bytes = 0;
  };

  const abi::Kernel* kernel = nullptr;
  std::span<const uint64_t> globals;
  Range code{};
  std::vector<std::byte> arguments;
  Extent groups{};
  Extent group_size{};
  std::vector<Slot> slots;
  uint64_t work_group_bytes = 0;
  Rights rights;
};

class Launch {
 public:
  enum class State {
    kWorking,
    kSpinning,  // it is waiting for someone else to change memory
    kFinished,
    kFaulted,
  };

  Launch(const Dispatch& dispatch, const AddressSpace& space, Random random);
  ~Launch();

  // Runs for a short while.
  State advance();

  const Dispatch& dispatch() const { return dispatch_; }
  const AddressSpace& space() const { return space_; }
  GlobalView& memory() { return memory_; }
  Random& random() { return random_; }
  std::string& printed() { return printed_; }
  const std::string& fault() const { return fault_; }

  void note_progress() { has_progressed_ = true; }
  void note_fault(std::string description) { fault_ = std::move(description); }

 private:
  void start_groups();

  const Dispatch& dispatch_;
  const AddressSpace& space_;
  Random random_;
  GlobalView memory_;
  std::vector<std::unique_ptr<WorkGroup>> resident_;
  size_t wanted_resident_ = 2;
  uint64_t started_groups_ = 0;
  uint64_t first_group_;
  bool has_progressed_ = false;
  std::string printed_;
  std::string fault_;
};

}  // namespace gantry::sim::ze
