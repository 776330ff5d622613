// A kernel in execution: its work-groups, and the turns that their waves take.
// It belongs to one thread.
#pragma once

#include <memory>
#include <vector>

#include "simulators/common/random.h"
#include "simulators/hsa/isa/code.h"
#include "simulators/hsa/isa/wave.h"

namespace gantry::sim::hsa {

// As it lies in a code object, under the symbol NAME.kd.
struct KernelDescriptor {
  uint32_t lds_bytes;
  uint32_t private_bytes;
  uint32_t kernarg_bytes;
  uint32_t reserved0;
  int64_t entry_offset;  // from the descriptor
  std::array<uint32_t, 5> reserved1;
  uint32_t rsrc3;
  uint32_t rsrc1;
  uint32_t rsrc2;
  uint16_t properties;
  std::array<uint16_t, 3> reserved2;

  bool has_dynamic_stack() const { return (properties >> 11 & 1) != 0; }
  uint32_t wave_size() const { return (properties >> 10 & 1) != 0 ? kHalfLanes : kLanes; }
};
static_assert(sizeof(KernelDescriptor) == 64);

using Dimensions = std::array<uint32_t, 3>;

struct Launch {
  const Chip* chip;
  Code* code;
  KernelDescriptor descriptor;
  uint64_t descriptor_address;
  Dimensions grid_size;  // in work-items
  Dimensions group_size;
  uint32_t lds_bytes;
  uint32_t private_bytes;
  uint64_t kernarg_address;
  uint64_t packet_address;
  uint64_t queue_address;
  uint64_t dispatch_id;
  unsigned compute_units;
};

// Waves that have ended, kept because their registers are too large to allocate for each group.
using SpareWaves = std::vector<std::unique_ptr<Wave>>;

class Grid {
 public:
  Grid(const Launch& launch, GlobalMemory& memory, SpareWaves& spare_waves, Random random);

  bool finished() const { return resident_.empty() && next_group_ == group_count_; }

  // Runs about `budget` instructions, or to the end, and returns how many it ran. Throws a Fault
  // that says which wave met it, and where.
  uint64_t run(uint64_t budget);

 private:
  struct Group {
    Dimensions id;
    std::vector<uint32_t> lds;
    std::vector<std::unique_ptr<Wave>> waves;  // those that have not ended
  };

  void admit_groups();
  Group start_group(uint64_t index);
  void set_vector_registers(Wave& wave, const Dimensions& size, uint32_t first_item) const;
  void set_scalar_registers(Wave& wave, const Dimensions& group_id) const;
  uint64_t run_group(Group& group);
  uint64_t run_wave(const Group& group, Wave& wave, uint32_t turn) const;

  Launch launch_;
  GlobalMemory& memory_;
  SpareWaves& spare_waves_;
  Random random_;
  Dimensions groups_{};
  uint64_t group_count_ = 1;
  uint64_t next_group_ = 0;
  std::vector<Group> resident_;
  size_t wanted_resident_;
  size_t most_resident_;
  uint64_t since_group_ended_ = 0;
};

}  // namespace gantry::sim::hsa
