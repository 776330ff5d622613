#include "simulators/hsa/isa/grid.h"

#include <algorithm>

#include "simulators/hsa/isa/fault.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint32_t kLongestTurn = 1024;
// Groups that run this long without one ending may be waiting for a group that has not started.
constexpr uint64_t kInstructionsBeforeMoreGroups = 100'000;

constexpr uint64_t kScratchBase = 0x4000'0000'0000;
// The fields of a scratch descriptor that interleave the lanes.
constexpr uint32_t kScratchSwizzle = 1U << 31;
constexpr uint32_t kScratchFormat = 0x00ea4fac;

uint32_t bits(uint32_t value, unsigned offset, unsigned width) {
  return value >> offset & ((1U << width) - 1);
}

}  // namespace

Grid::Grid(const Launch& launch, GlobalMemory& memory, SpareWaves& spare_waves, Random random)
    : launch_(launch), memory_(memory), spare_waves_(spare_waves), random_(random) {
  uint32_t items = 1;
  for (size_t axis = 0; axis < groups_.size(); ++axis) {
    groups_[axis] = divide_up(launch.grid_size[axis], launch.group_size[axis]);
    group_count_ *= groups_[axis];
    items *= launch.group_size[axis];
  }
  size_t per_unit =
      std::min<size_t>(kWavesPerComputeUnit / divide_up(items, launch.descriptor.wave_size()),
                       kMaxLdsBytes / std::max(launch.lds_bytes, 1U));
  most_resident_ = per_unit * launch.compute_units;
  // Few at first, so that their registers stay in the host's caches.
  wanted_resident_ = std::min<size_t>(2 + random_.below(3), most_resident_);
}

uint64_t Grid::run(uint64_t budget) {
  uint64_t executed = 0;
  while (executed < budget && !finished()) {
    admit_groups();
    auto group = resident_.begin() + random_.below(resident_.size());
    uint64_t count = run_group(*group);
    executed += count;
    since_group_ended_ += count;
    if (group->waves.empty()) {
      resident_.erase(group);
      since_group_ended_ = 0;
    }
  }
  return executed;
}

void Grid::admit_groups() {
  if (since_group_ended_ > kInstructionsBeforeMoreGroups) {
    wanted_resident_ = std::min(wanted_resident_ + 1, most_resident_);
    since_group_ended_ = 0;
  }
  while (resident_.size() < wanted_resident_ && next_group_ < group_count_) {
    resident_.push_back(start_group(next_group_++));
  }
}

Grid::Group Grid::start_group(uint64_t index) {
  Group group;
  Dimensions size{};
  uint64_t rest = index;
  for (size_t axis = 0; axis < size.size(); ++axis) {
    group.id[axis] = rest % groups_[axis];
    rest /= groups_[axis];
    uint32_t full = launch_.group_size[axis];
    size[axis] = std::min(full, launch_.grid_size[axis] - group.id[axis] * full);
  }
  group.lds.assign(divide_up(launch_.lds_bytes, 4), kPoison);

  uint32_t items = size[0] * size[1] * size[2];
  uint32_t lanes = launch_.descriptor.wave_size();
  // Where the hardware's register of ids has the compute unit.
  unsigned unit_shift = launch_.chip->generation == Generation::kGfx11 ? 10 : 8;
  for (uint32_t first = 0; first < items; first += lanes) {
    if (spare_waves_.empty()) {
      spare_waves_.push_back(std::make_unique_for_overwrite<Wave>());
    }
    Wave& wave = *group.waves.emplace_back(std::move(spare_waves_.back()));
    spare_waves_.pop_back();
    wave.pc = launch_.descriptor_address + launch_.descriptor.entry_offset;
    wave.size = lanes;
    wave.scc = false;
    wave.state = Wave::State::kRunning;
    wave.mode = bits(launch_.descriptor.rsrc1, 12, 8);
    wave.indexed_operands = 0;
    wave.hardware_id = first / lanes | index % launch_.compute_units % 16 << unit_shift;
    wave.lds = std::as_writable_bytes(std::span(group.lds));
    wave.memory = &memory_;
    wave.chip = launch_.chip;
    wave.scratch.reset(kScratchBase + first * align_up(launch_.private_bytes, 16),
                       launch_.private_bytes);
    set_vector_registers(wave, size, first);
    set_scalar_registers(wave, group.id);
    wave.set_pair(kExec, kAllLanes >> (kLanes - std::min(items - first, lanes)));
  }
  return group;
}

void Grid::set_vector_registers(Wave& wave, const Dimensions& size, uint32_t first_item) const {
  const KernelDescriptor& descriptor = launch_.descriptor;
  bool has_accumulators = launch_.chip->generation == Generation::kGfx9;
  uint32_t granule = has_accumulators || wave.size == kHalfLanes ? 8 : 4;
  uint32_t all = (bits(descriptor.rsrc1, 0, 6) + 1) * granule;
  uint32_t ordinary =
      has_accumulators ? std::min((bits(descriptor.rsrc3, 0, 6) + 1) * 4, all) : all;
  Row poison;
  poison.fill(kPoison);
  std::fill_n(wave.vector.begin(), ordinary, poison);
  std::fill_n(&wave.vector[kFirstAccumulator], std::min(all - ordinary, kFirstAccumulator), poison);

  uint32_t axes = bits(descriptor.rsrc2, 11, 2) + 1;
  Dimensions item{first_item % size[0], first_item / size[0] % size[1],
                  first_item / size[0] / size[1]};
  for (uint32_t& packed : std::span(wave.vector[0].data(), wave.size)) {
    packed = item[0] | (axes > 1 ? item[1] << 10 : 0) | (axes > 2 ? item[2] << 20 : 0);
    for (size_t axis = 0; axis < item.size() && ++item[axis] == size[axis]; ++axis) {
      item[axis] = 0;
    }
  }
}

void Grid::set_scalar_registers(Wave& wave, const Dimensions& group_id) const {
  const KernelDescriptor& descriptor = launch_.descriptor;
  wave.scalar.fill(kPoison);
  unsigned next = 0;
  auto give_pair = [&](unsigned property, uint64_t value) {
    if (bits(descriptor.properties, property, 1) != 0) {
      wave.set_pair(next, value);
      next += 2;
    }
  };
  give_pair(0, kScratchBase | uint64_t{kScratchSwizzle} << 32);
  give_pair(0, UINT32_MAX | uint64_t{kScratchFormat} << 32);
  give_pair(1, launch_.packet_address);
  give_pair(2, launch_.queue_address);
  give_pair(3, launch_.kernarg_address);
  give_pair(4, launch_.dispatch_id);
  give_pair(5, kScratchBase);
  if (bits(descriptor.properties, 6, 1) != 0) {
    wave.scalar[next] = align_up(launch_.private_bytes, 4);
  }

  // A kernel that asks for preloaded arguments starts with code that loads them itself.
  next = bits(descriptor.rsrc2, 1, 5);
  for (size_t axis = 0; axis < group_id.size(); ++axis) {
    if (bits(descriptor.rsrc2, 7 + axis, 1) != 0) {
      wave.scalar[next++] = group_id[axis];
    }
  }
  next += bits(descriptor.rsrc2, 10, 1);
  if (launch_.chip->presets_flat_scratch) {
    wave.set_pair(kFlatScratch, wave.scratch.base());
  } else if (bits(descriptor.rsrc2, 0, 1) != 0) {
    wave.scalar[next] = wave.scratch.base() - kScratchBase;
  }
}

// Gives each wave one turn, of a seeded length.
uint64_t Grid::run_group(Group& group) {
  uint64_t executed = 0;
  size_t count = group.waves.size();
  size_t first = random_.below(count);
  for (size_t step = 0; step < count; ++step) {
    Wave& wave = *group.waves[(first + step) % count];
    if (wave.state != Wave::State::kAtBarrier) {
      executed += run_wave(group, wave, 1 + random_.below(kLongestTurn));
    }
  }
  for (std::unique_ptr<Wave>& wave : group.waves) {
    if (wave->state == Wave::State::kEnded) {
      spare_waves_.push_back(std::move(wave));
    }
  }
  std::erase(group.waves, nullptr);
  auto at_barrier = [](const auto& wave) { return wave->state == Wave::State::kAtBarrier; };
  if (std::ranges::all_of(group.waves, at_barrier)) {
    for (std::unique_ptr<Wave>& wave : group.waves) {
      wave->state = Wave::State::kRunning;
    }
  }
  return executed;
}

uint64_t Grid::run_wave(const Group& group, Wave& wave, uint32_t turn) const {
  Code& code = *launch_.code;
  const Instruction* instruction = nullptr;
  uint64_t pc = 0;
  uint32_t executed = 0;
  wave.state = Wave::State::kRunning;
  try {
    for (; executed < turn && wave.state == Wave::State::kRunning; ++executed) {
      pc = wave.pc;
      instruction = nullptr;
      instruction = &code.fetch(pc);
      wave.pc = pc + instruction->size;
      instruction->run(wave, *instruction);
    }
  } catch (Fault& fault) {
    fault.what += fmt::format(", in group ({}, {}, {}) at {}", group.id[0], group.id[1],
                              group.id[2], code.describe(pc));
    if (instruction != nullptr) {
      fault.what += ": " + instruction->text;
    }
    throw;
  }
  return executed;
}

}  // namespace gantry::sim::hsa
