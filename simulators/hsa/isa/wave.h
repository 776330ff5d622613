// The state of one wave of 32 or 64 work-items. It belongs to the thread that runs its kernel.
#pragma once

#include <span>
#include <vector>

#include "simulators/hsa/chip.h"
#include "simulators/hsa/isa/global_memory.h"
#include "simulators/hsa/isa/instruction.h"

namespace gantry::sim::hsa {

// Fills whatever the hardware leaves undefined.
constexpr uint32_t kPoison = 0xdeadbeef;

// One dword for each lane.
struct alignas(64) Row : std::array<uint32_t, kLanes> {};

// Copies the given lanes only.
void copy_lanes(Row& to, const Row& from, LaneMask lanes);

// Private memory, laid out as the hardware does: the same dword of all lanes side by side.
class Scratch {
 public:
  void reset(uint64_t base, uint32_t bytes_per_lane) {
    base_ = base;
    bytes_per_lane_ = bytes_per_lane;
    rows_.clear();
  }

  // Where the hardware would have put the wave's memory. Kernels only do arithmetic on it.
  uint64_t base() const { return base_; }

  // The rows from the one that holds `address` on. Throws a Fault unless `size` bytes are there.
  Row* rows_at(uint32_t address, size_t size) {
    if (address + size > rows_.size() * 4) [[unlikely]] {
      grow(address, size);
    }
    return &rows_[address / 4];
  }

 private:
  void grow(uint32_t address, size_t size);

  uint64_t base_ = 0;
  uint32_t bytes_per_lane_ = 0;
  std::vector<Row> rows_;  // only as many as have been touched: a dynamic stack is mostly unused
};

struct Wave {
  enum class State : uint8_t { kRunning, kYielded, kAtBarrier, kEnded };

  std::array<Row, kVectorRegisters> vector;
  std::array<uint32_t, kScalarRegisters> scalar;
  uint64_t pc;    // of the next instruction
  unsigned size;  // in lanes
  bool scc;
  State state;
  uint32_t mode;
  uint8_t indexed_operands;  // a bit for each of three sources and the destination
  uint32_t hardware_id;

  Scratch scratch;
  std::span<std::byte> lds;
  GlobalMemory* memory;
  const Chip* chip;

  uint64_t pair(unsigned index) const { return scalar[index] | uint64_t{scalar[index + 1]} << 32; }
  void set_pair(unsigned index, uint64_t value) {
    scalar[index] = static_cast<uint32_t>(value);
    scalar[index + 1] = value >> 32;
  }

  // A mask takes two registers in a wave of 64, and one in a wave of 32.
  LaneMask all_lanes() const { return kAllLanes >> (kLanes - size); }
  LaneMask mask(unsigned index) const { return pair(index) & all_lanes(); }
  void set_mask(unsigned index, LaneMask lanes) {
    scalar[index] = static_cast<uint32_t>(lanes);
    if (size == kLanes) {
      scalar[index + 1] = lanes >> kHalfLanes;
    }
  }
  LaneMask exec() const { return mask(kExec); }

  // The value of a scalar register or a constant.
  uint32_t read_32(const Operand& operand) const {
    return operand.kind == Operand::Kind::kScalar ? scalar[operand.index] : operand.as_32;
  }
  uint64_t read_64(const Operand& operand, Type type = Type::kUint64) const {
    if (operand.kind == Operand::Kind::kScalar) {
      return pair(operand.index);
    }
    if (operand.kind == Operand::Kind::kLiteral && type == Type::kDouble) {
      return uint64_t{operand.as_32} << 32;
    }
    if (operand.kind == Operand::Kind::kLiteral && type == Type::kInt64) {
      return static_cast<int32_t>(operand.as_32);
    }
    return operand.as_64;
  }

  // Throws a Fault unless that many bytes are there.
  std::byte* lds_at(uint32_t address, size_t bytes) const {
    if (address + bytes > lds.size()) [[unlikely]] {
      throw_outside_lds(address, bytes);
    }
    return &lds[address];
  }

 private:
  [[noreturn]] void throw_outside_lds(uint32_t address, size_t bytes) const;
};

}  // namespace gantry::sim::hsa
