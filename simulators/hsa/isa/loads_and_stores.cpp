// Loads and stores: scalar, flat, global, scratch, buffer and LDS.
#include <fmt/core.h>

#include "simulators/hsa/isa/addressing.h"
#include "simulators/hsa/isa/arithmetic.h"

namespace gantry::sim::hsa {
namespace {

// An opcode's variant is a Family and some of these.
constexpr u32 kFamilyBits = 0xff;
constexpr u32 kSigned = 1 << 8;
constexpr u32 kLow16 = 1 << 9;    // the value is the low half of its register
constexpr u32 kHigh16 = 1 << 10;  // or the high half
constexpr u32 kStride64 = 1 << 11;

template <size_t kBytes>
using Value = std::array<u32, (kBytes + 3) / 4>;

Family family_of(const Instruction& instruction) {
  return static_cast<Family>(instruction.opcode->variant & kFamilyBits);
}

// Calls `move(private byte, index in the value)` for each byte of a lane's private access.
template <class Move>
void for_each_private_byte(Wave& wave, u32 address, unsigned lane, size_t size, Move move) {
  Row* rows = wave.scratch.rows_at(address, size);
  for (size_t index = 0; index < size; ++index) {
    size_t position = address % 4 + index;
    move(reinterpret_cast<std::byte*>(&rows[position / 4][lane])[position % 4], index);
  }
}

// Whole registers can move between the wave and its private memory, as they do in every spill.
template <size_t kBytes>
bool moves_whole_rows(const LaneAddresses& at) {
  return kBytes % 4 == 0 && at.uniform && at.scratch != 0 && at.address[0] % 4 == 0;
}

// Neighbouring lanes usually touch neighbouring values, which can then be checked all at once.
template <size_t kBytes>
bool is_one_block(const Wave& wave, const LaneAddresses& at) {
  if (kBytes % 4 != 0 || at.uniform || at.global != wave.all_lanes()) {
    return false;
  }
  u64 differences = 0;
  for (u64 lane = 0; lane < wave.size; ++lane) {
    differences |= at.address[lane] ^ (at.address[0] + lane * kBytes);
  }
  return differences == 0;
}

template <size_t kBytes>
void load_lanes(Wave& wave, const LaneAddresses& at, Row* rows) {
  constexpr size_t kRows = Value<kBytes>().size();
  if (moves_whole_rows<kBytes>(at)) {
    const Row* from = wave.scratch.rows_at(at.address[0], kBytes);
    for (size_t row = 0; row < kRows; ++row) {
      copy_lanes(rows[row], from[row], at.scratch);
    }
    return;
  }
  if (std::array<Value<kBytes>, kLanes> block;
      is_one_block<kBytes>(wave, at) &&
      wave.memory->load_block(at.address[0], block.data(), wave.size * kBytes)) {
    for (size_t row = 0; row < kRows; ++row) {
      std::ranges::transform(std::span(block).first(wave.size), rows[row].begin(),
                             [&](const auto& value) { return value[row]; });
    }
    return;
  }
  Value<kBytes> value{};
  auto deliver = [&](unsigned lane) {
    for (size_t row = 0; row < kRows; ++row) {
      rows[row][lane] = value[row];
    }
  };
  for_each_lane(wave.exec() & ~(at.global | at.lds | at.scratch), deliver);
  if (at.uniform && at.global != 0) {
    wave.memory->load(at.address[0], value.data(), kBytes);
    for (size_t row = 0; row < kRows; ++row) {
      Row same;
      same.fill(value[row]);
      copy_lanes(rows[row], same, at.global);
    }
    return;
  }
  GlobalMemory& memory = *wave.memory;
  for_each_lane(at.global, [&](unsigned lane) {
    memory.load(at.address[lane], value.data(), kBytes);
    deliver(lane);
  });
  for_each_lane(at.lds, [&](unsigned lane) {
    std::memcpy(value.data(), wave.lds_at(at.of(lane), kBytes), kBytes);
    deliver(lane);
  });
  for_each_lane(at.scratch, [&](unsigned lane) {
    auto* bytes = reinterpret_cast<std::byte*>(value.data());
    for_each_private_byte(wave, at.of(lane), lane, kBytes,
                          [&](std::byte held, size_t index) { bytes[index] = held; });
    deliver(lane);
  });
}

template <size_t kBytes>
void store_lanes(Wave& wave, const LaneAddresses& at, const Row* rows) {
  constexpr size_t kRows = Value<kBytes>().size();
  if (moves_whole_rows<kBytes>(at)) {
    Row* to = wave.scratch.rows_at(at.address[0], kBytes);
    for (size_t row = 0; row < kRows; ++row) {
      copy_lanes(to[row], rows[row], at.scratch);
    }
    return;
  }
  auto value_of = [&](unsigned lane) {
    Value<kBytes> value;
    for (size_t row = 0; row < kRows; ++row) {
      value[row] = rows[row][lane];
    }
    return value;
  };
  GlobalMemory& memory = *wave.memory;
  if (is_one_block<kBytes>(wave, at)) {
    std::array<Value<kBytes>, kLanes> block;
    for (unsigned lane = 0; lane < wave.size; ++lane) {
      block[lane] = value_of(lane);
    }
    if (memory.store_block(at.address[0], block.data(), wave.size * kBytes)) {
      return;
    }
  }
  for_each_lane(at.global,
                [&](unsigned lane) { memory.store(at.of(lane), value_of(lane).data(), kBytes); });
  for_each_lane(at.lds, [&](unsigned lane) {
    std::memcpy(wave.lds_at(at.of(lane), kBytes), value_of(lane).data(), kBytes);
  });
  for_each_lane(at.scratch, [&](unsigned lane) {
    Value<kBytes> value = value_of(lane);
    const auto* bytes = reinterpret_cast<const std::byte*>(value.data());
    for_each_private_byte(wave, at.of(lane), lane, kBytes,
                          [&](std::byte& held, size_t index) { held = bytes[index]; });
  });
}

// With ECC, a load into half a register clears the other half.
void place_short_values(const Wave& wave, const Row& loaded, unsigned width, u32 variant,
                        Row& row) {
  for_each_lane(wave.exec(), [&](unsigned lane) {
    u32 value = (variant & kSigned) != 0 ? extract_bits<i32>(loaded[lane], 0, width) : loaded[lane];
    u32 kept = wave.chip->has_sram_ecc ? 0 : row[lane];
    if ((variant & kLow16) != 0) {
      value = pack_halves(value, kept >> 16);
    } else if ((variant & kHigh16) != 0) {
      value = pack_halves(kept, value);
    }
    row[lane] = value;
  });
}

template <size_t kBytes>
void load(Wave& wave, const Instruction& instruction) {
  if (wave.exec() == 0) {
    return;
  }
  MemoryOperands operands(instruction, family_of(instruction), true, 0);
  LaneAddresses at;
  find_addresses(wave, family_of(instruction), operands, instruction.offset, at);
  Row* rows = &wave.vector[operands.result->index];
  if (kBytes < 4 && instruction.opcode->variant > kFamilyBits) {
    Row loaded;
    load_lanes<kBytes>(wave, at, &loaded);
    place_short_values(wave, loaded, kBytes * 8, instruction.opcode->variant, *rows);
  } else {
    load_lanes<kBytes>(wave, at, rows);
  }
  if (instruction.coherent && at.global != 0) {
    // The wave may be polling, and nothing will change until another one runs.
    wave.memory->note_synchronization();
    wave.state = Wave::State::kYielded;
  }
}

template <size_t kBytes>
void store(Wave& wave, const Instruction& instruction) {
  if (wave.exec() == 0) {
    return;
  }
  MemoryOperands operands(instruction, family_of(instruction), false, 1);
  LaneAddresses at;
  find_addresses(wave, family_of(instruction), operands, instruction.offset, at);
  const Row* rows = &wave.vector[operands.data->index];
  Row high_halves;
  if (kBytes < 4 && (instruction.opcode->variant & kHigh16) != 0) {
    std::ranges::transform(*rows, high_halves.begin(), [](u32 value) { return value >> 16; });
    rows = &high_halves;
  }
  store_lanes<kBytes>(wave, at, rows);
  if (instruction.coherent && at.global != 0) {
    wave.memory->note_synchronization();
  }
}

// ds_read2 and ds_write2 move two values, at offsets that count values.
template <size_t kBytes, bool kStores>
void move_two(Wave& wave, const Instruction& instruction) {
  if (wave.exec() == 0) {
    return;
  }
  MemoryOperands operands(instruction, Family::kLds, !kStores, kStores ? 2 : 0);
  i32 unit = (instruction.opcode->variant & kStride64) != 0 ? kBytes * 64 : kBytes;
  std::array<LaneAddresses, 2> at;
  find_addresses(wave, Family::kLds, operands, instruction.offset * unit, at[0]);
  find_addresses(wave, Family::kLds, operands, instruction.second_offset * unit, at[1]);
  for (size_t part = 0; part < at.size(); ++part) {
    if constexpr (kStores) {
      store_lanes<kBytes>(wave, at[part], &wave.vector[operands.data[part].index]);
    } else {
      load_lanes<kBytes>(wave, at[part], &wave.vector[operands.result->index + part * kBytes / 4]);
    }
  }
}

void load_scalars(Wave& wave, const Instruction& instruction) {
  const auto& operands = instruction.operands;
  u64 offset =
      operands[2].kind == Operand::Kind::kScalar ? wave.read_32(operands[2]) : operands[2].as_64;
  u64 address = (wave.read_64(operands[1]) + offset + instruction.offset) & ~u64{3};
  wave.memory->load(address, &wave.scalar[operands[0].index], operands[0].count * sizeof(u32));
}

struct Transfer {
  // After flat_, global_, scratch_ or buffer_.
  std::string_view gfx9_ending;
  std::string_view gfx11_ending;
  // After ds_read_ or ds_write_, which gfx11 calls ds_load_ and ds_store_.
  std::string_view lds_ending;
  Handler run;
  u32 variant = 0;
};

constexpr std::array<Transfer, 22> kTransfers{{
    {"load_ubyte", "load_u8", "u8", load<1>},
    {"load_sbyte", "load_i8", "i8", load<1>, kSigned},
    {"load_ushort", "load_u16", "u16", load<2>},
    {"load_sshort", "load_i16", "i16", load<2>, kSigned},
    {"load_dword", "load_b32", "b32", load<4>},
    {"load_dwordx2", "load_b64", "b64", load<8>},
    {"load_dwordx3", "load_b96", "b96", load<12>},
    {"load_dwordx4", "load_b128", "b128", load<16>},
    {"load_ubyte_d16", "load_d16_u8", "u8_d16", load<1>, kLow16},
    {"load_ubyte_d16_hi", "load_d16_hi_u8", "u8_d16_hi", load<1>, kHigh16},
    {"load_sbyte_d16", "load_d16_i8", "i8_d16", load<1>, kSigned | kLow16},
    {"load_sbyte_d16_hi", "load_d16_hi_i8", "i8_d16_hi", load<1>, kSigned | kHigh16},
    {"load_short_d16", "load_d16_b16", "u16_d16", load<2>, kLow16},
    {"load_short_d16_hi", "load_d16_hi_b16", "u16_d16_hi", load<2>, kHigh16},
    {"store_byte", "store_b8", "b8", store<1>},
    {"store_short", "store_b16", "b16", store<2>},
    {"store_dword", "store_b32", "b32", store<4>},
    {"store_dwordx2", "store_b64", "b64", store<8>},
    {"store_dwordx3", "store_b96", "b96", store<12>},
    {"store_dwordx4", "store_b128", "b128", store<16>},
    {"store_byte_d16_hi", "store_d16_hi_b8", "b8_d16_hi", store<1>, kHigh16},
    {"store_short_d16_hi", "store_d16_hi_b16", "b16_d16_hi", store<2>, kHigh16},
}};

template <size_t kBytes, bool kStores>
void add_move_two(OpcodeTable& t) {
  std::string_view gfx9 = kStores ? "write" : "read";
  std::string_view gfx11 = kStores ? "store" : "load";
  Handler run = move_two<kBytes, kStores>;
  t.add(fmt::format("ds_{}2_b{}", gfx9, kBytes * 8), run);
  t.add(fmt::format("ds_{}_2addr_b{}", gfx11, kBytes * 8), run);
  t.add(fmt::format("ds_{}2st64_b{}", gfx9, kBytes * 8), run, kPlain, kStride64);
  t.add(fmt::format("ds_{}_2addr_stride64_b{}", gfx11, kBytes * 8), run, kPlain, kStride64);
}

}  // namespace

void add_loads_and_stores(OpcodeTable& t) {
  for (const Transfer& transfer : kTransfers) {
    auto add = [&](std::string_view prefix, std::string_view ending, Family family) {
      t.add(fmt::format("{}_{}", prefix, ending), transfer.run, kPlain,
            transfer.variant | static_cast<u32>(family));
    };
    for (auto [family, prefix] : kVectorMemoryFamilies) {
      add(prefix, transfer.gfx9_ending, family);
      add(prefix, transfer.gfx11_ending, family);
    }
    bool stores = transfer.gfx9_ending.starts_with("store");
    add(stores ? "ds_write" : "ds_read", transfer.lds_ending, Family::kLds);
    add(stores ? "ds_store" : "ds_load", transfer.lds_ending, Family::kLds);
  }
  add_move_two<4, false>(t);
  add_move_two<8, false>(t);
  add_move_two<4, true>(t);
  add_move_two<8, true>(t);

  for (std::string_view ending : {"dword", "dwordx2", "dwordx4", "dwordx8", "dwordx16", "b32",
                                  "b64", "b128", "b256", "b512"}) {
    t.add(fmt::format("s_load_{}", ending), load_scalars);
  }
}

}  // namespace gantry::sim::hsa
