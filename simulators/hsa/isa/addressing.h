// Where each lane of a vector memory instruction points.
#pragma once

#include <string_view>

#include "simulators/hsa/isa/wave.h"

namespace gantry::sim::hsa {

// The families differ only in how they form an address.
enum class Family : uint8_t { kFlat, kGlobal, kScratch, kBuffer, kLds };

struct FamilyName {
  Family family;
  std::string_view prefix;
};

// Those that share their mnemonics' endings.
inline constexpr std::array<FamilyName, 4> kVectorMemoryFamilies{{{Family::kFlat, "flat"},
                                                                  {Family::kGlobal, "global"},
                                                                  {Family::kScratch, "scratch"},
                                                                  {Family::kBuffer, "buffer"}}};

// The roles of a memory instruction's operands. Those that it lacks are null.
struct MemoryOperands {
  MemoryOperands(const Instruction& instruction, Family family, bool has_result,
                 unsigned data_count);

  const Operand* result = nullptr;
  const Operand* data = nullptr;  // the first of `data_count`
  const Operand* address = nullptr;
  const Operand* base = nullptr;  // a scalar address, or a buffer's descriptor and then its offset
};

struct LaneAddresses {
  // Active lanes by the memory that they reach. A lane past the end of a buffer is in none.
  LaneMask global = 0;
  LaneMask lds = 0;
  LaneMask scratch = 0;
  bool uniform = false;  // the active lanes have one address; only that of the first is set
  std::array<uint64_t, kLanes> address;

  uint64_t of(unsigned lane) const { return address[uniform ? 0 : lane]; }
};

// Some lane must be active. Only the low 32 bits of an LDS or private address count.
void find_addresses(const Wave& wave, Family family, const MemoryOperands& operands, int32_t offset,
                    LaneAddresses& found);

}  // namespace gantry::sim::hsa
