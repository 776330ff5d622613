#include "simulators/hsa/isa/vector_unit.h"

#include "simulators/hsa/isa/fault.h"

namespace gantry::sim::hsa {
namespace {

constexpr u64 kLowBitOfEachByte = 0x0101010101010101;

void spread_mask(LaneMask mask, LaneBits& bits) {
  for (unsigned first = 0; first < kLanes; first += 8) {
    u64 diagonal = (mask >> first & 0xff) * kLowBitOfEachByte & 0x8040201008040201;
    u64 bytes = (diagonal + 0x7f * kLowBitOfEachByte) >> 7 & kLowBitOfEachByte;
    std::memcpy(&bits[first], &bytes, sizeof(bytes));
  }
}

LaneMask gather_mask(const LaneBits& bits) {
  LaneMask mask = 0;
  for (unsigned first = 0; first < kLanes; first += 8) {
    u64 bytes = 0;
    std::memcpy(&bytes, &bits[first], sizeof(bytes));
    mask |= ((bytes & kLowBitOfEachByte) * 0x0102040810204080 >> 56) << first;
  }
  return mask;
}

// Whether at most four lanes are set, as when the main thread of a team runs alone.
bool is_sparse(LaneMask lanes) {
  for (int cleared = 0; cleared < 4; ++cleared) {
    lanes &= lanes - 1;
  }
  return lanes == 0;
}

void change_sign(const Operand& operand, u32 sign, const u32* from, Row& to) {
  u32 kept = operand.absolute ? ~sign : ~0U;
  u32 flipped = operand.negate ? sign : 0;
  Row changed;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    changed[lane] = (from[lane] & kept) ^ flipped;
  }
  to = changed;
}

void select_field(const Operand& operand, const u32* from, Row& to) {
  auto [shift, width] = operand.field;
  for (unsigned lane = 0; lane < kLanes; ++lane) {
    u32 field = operand.sign_extend ? extract_bits<i32>(from[lane], shift, width)
                                    : extract_bits<u32>(from[lane], shift, width);
    to[lane] = operand.widen_half ? to_bits(static_cast<float>(from_bits<Half>(field))) : field;
  }
}

template <class T>
T scale_and_clamp(const Instruction& instruction, T value) {
  value = static_cast<T>(value * instruction.output_scale);
  if (instruction.clamp) {
    return value > 0 ? std::min<T>(value, 1) : T{0};
  }
  return value;
}

// One execution of one instruction.
class Execution {
 public:
  Execution(Wave& wave, const Instruction& instruction)
      : wave_(wave), instruction_(instruction), opcode_(*instruction.opcode), lanes_(wave.exec()) {}

  void run(const Operand* operands) {
    const Operand* sources = operands + (opcode_.has(kHasCarryOut) ? 2 : 1);
    LaneOutputs out;
    if (opcode_.has(kPacked)) {
      compute_packed(sources, out);
      write_value(operands[0], out, opcode_.result == Type::kFloat);
      return;
    }
    compute(sources, out);
    if (opcode_.result == Type::kBit) {
      write_mask(operands[0], out);
      return;
    }
    write_value(operands[0], out, is_wide(opcode_.result));
    if (opcode_.has(kHasCarryOut)) {
      write_mask(operands[1], out);
    }
  }

 private:
  void compute(const Operand* sources, LaneOutputs& out) {
    in_.variant = opcode_.has(kNegMeansSigned) ? instruction_.neg_lo : opcode_.variant;
    for (size_t source = 0; source < 3 && opcode_.sources[source] != Type::kNone; ++source) {
      fetch(source, sources[source]);
    }
    bool dense = opcode_.all_lanes != nullptr && !is_sparse(lanes_);
    (dense ? opcode_.all_lanes : opcode_.some_lanes)(in_, out, lanes_);
    if (instruction_.clamp || instruction_.output_scale != 1) [[unlikely]] {
      apply_output_modifiers(out);
    }
  }

  void fetch(size_t source, const Operand& operand) {
    Type type = opcode_.sources[source];
    if (type == Type::kBit) {
      spread_mask(wave_.read_64(operand), bits_);
      in_.bits = bits_.data();
      return;
    }
    if (operand.is_vector()) {
      in_.low[source] = wave_.vector[operand.index].data();
      in_.high[source] = is_wide(type) ? wave_.vector[operand.index + 1].data() : nullptr;
    } else if (is_wide(type)) {
      u64 value = wave_.read_64(operand, type);
      in_.low[source] = broadcast(low_[source], value);
      in_.high[source] = broadcast(high_[source], value >> 32);
    } else {
      bool is_half_constant =
          operand.kind == Operand::Kind::kInline && (type == Type::kHalf || operand.widen_half);
      in_.low[source] =
          broadcast(low_[source], is_half_constant ? operand.as_half : wave_.read_32(operand));
    }
    if (source == 0 && instruction_.shuffle != nullptr) [[unlikely]] {
      shuffle_first_source(*instruction_.shuffle);
    }
    if (operand.has_modifiers()) [[unlikely]] {
      apply_input_modifiers(source, operand);
    }
  }

  static const u32* broadcast(Row& row, u32 value) {
#pragma GCC unroll 16
    for (u32& lane : row) {
      lane = value;
    }
    return row.data();
  }

  void shuffle_first_source(const LaneShuffle& shuffle) {
    LaneMask readable = shuffle.reads_inactive ? wave_.all_lanes() : lanes_;
    lanes_ &= shuffle.written;
    for (unsigned lane = 0; lane < kLanes; ++lane) {
      int8_t from = shuffle.source[lane];
      bool found = from != LaneShuffle::kNoLane && (readable >> from & 1) != 0;
      low_[0][lane] = found ? in_.low[0][from] : 0;
      high_[0][lane] = found && is_wide(opcode_.sources[0]) ? in_.high[0][from] : 0;
      if (!found && !shuffle.missing_reads_zero) {
        lanes_ &= ~(LaneMask{1} << lane);
      }
    }
    in_.low[0] = low_[0].data();
    in_.high[0] = high_[0].data();
  }

  void apply_input_modifiers(size_t source, const Operand& operand) {
    Type type = opcode_.sources[source];
    if (!operand.field.is_whole()) {
      select_field(operand, in_.low[source], low_[source]);
      in_.low[source] = low_[source].data();
    }
    if (operand.absolute || operand.negate) {
      const u32*& signed_part = is_wide(type) ? in_.high[source] : in_.low[source];
      Row& changed = is_wide(type) ? high_[source] : low_[source];
      bool is_short = type == Type::kHalf || type == Type::kInt16;
      change_sign(operand, is_short ? 0x8000 : 0x80000000, signed_part, changed);
      signed_part = changed.data();
    }
  }

  void apply_output_modifiers(LaneOutputs& out) const {
    for_each_lane(lanes_, [&](unsigned lane) {
      u32 low = out.low[lane];
      if (opcode_.result == Type::kHalf) {
        lane_loop::write(out, lane, scale_and_clamp(instruction_, from_bits<Half>(low)));
      } else if (opcode_.result == Type::kFloat) {
        lane_loop::write(out, lane, scale_and_clamp(instruction_, from_bits<float>(low)));
      } else if (opcode_.result == Type::kDouble) {
        auto value = from_bits<double>(low | u64{out.high[lane]} << 32);
        lane_loop::write(out, lane, scale_and_clamp(instruction_, value));
      }
    });
  }

  // A pair of floats takes two registers, and a pair of 16-bit values one.
  void compute_packed(const Operand* sources, LaneOutputs& out) {
    LaneOutputs upper;
    compute_half(sources, instruction_.op_sel, instruction_.neg_lo, out);
    compute_half(sources, instruction_.op_sel_hi, instruction_.neg_hi, upper);
    if (opcode_.result == Type::kFloat) {
      out.high = upper.low;
      return;
    }
    for_each_lane(lanes_, [&](unsigned lane) { out.low[lane] |= upper.low[lane] << 16; });
  }

  void compute_half(const Operand* sources, unsigned takes_high, unsigned negates,
                    LaneOutputs& out) {
    std::array<Operand, 3> halves{sources[0], sources[1], sources[2]};
    for (size_t source = 0; source < halves.size(); ++source) {
      Operand& half = halves[source];
      bool high = (takes_high >> source & 1) != 0;
      half.negate = (negates >> source & 1) != 0;
      if (opcode_.result != Type::kFloat) {
        half.field = high ? kHighHalf : Field{};
      } else if (high) {
        half = upper_dword(half);
      }
    }
    compute(halves.data(), out);
  }

  void write_mask(const Operand& destination, const LaneOutputs& out) {
    LaneMask mask = gather_mask(out.bits) & lanes_;
    wave_.set_mask(destination.index, mask);
    if (opcode_.has(kWritesExec)) {
      wave_.set_mask(kExec, mask);
    }
  }

  void write_value(const Operand& destination, LaneOutputs& out, bool wide) {
    Row& low = wave_.vector[destination.index];
    if (!destination.field.is_whole()) [[unlikely]] {
      for_each_lane(lanes_, [&](unsigned lane) {
        out.low[lane] = place_field(destination.field, out.low[lane], low[lane]);
      });
    }
    copy_lanes(low, out.low, lanes_);
    if (wide) {
      copy_lanes(wave_.vector[destination.index + 1], out.high, lanes_);
    }
  }

  u32 place_field(Field field, u32 value, u32 old) const {
    if (instruction_.unused == Unused::kSignExtend) {
      return static_cast<u32>(extract_bits<i32>(value, 0, field.width)) << field.shift;
    }
    auto mask = bit_mask<u32>(field.width, field.shift);
    return (value << field.shift & mask) |
           (instruction_.unused == Unused::kPreserve ? old & ~mask : 0);
  }

  Wave& wave_;
  const Instruction& instruction_;
  const Opcode& opcode_;
  LaneMask lanes_;
  LaneInputs in_;
  // Where a source is put together when it is not simply a register.
  std::array<Row, 3> low_;
  std::array<Row, 3> high_;
  LaneBits bits_;
};

// Between s_set_gpr_idx_on and _off, M0 is added to the numbers of some vector operands.
[[gnu::noinline]] void run_indexed(Wave& wave, const Instruction& instruction) {
  auto operands = instruction.operands;
  for (unsigned position = 0; position < 4; ++position) {
    unsigned bit = (position + 3) % 4;
    Operand& operand = operands[position];
    if ((wave.indexed_operands >> bit & 1) != 0 && operand.is_vector()) {
      operand.index += wave.scalar[kM0] & 0xff;
      if (operand.index + operand.count > kVectorRegisters) {
        throw Fault{Fault::Kind::kIllegalInstruction, "indexed past the last vector register"};
      }
    }
  }
  Execution(wave, instruction).run(operands.data());
}

}  // namespace

[[gnu::flatten]] void run_vector(Wave& wave, const Instruction& instruction) {
  if (wave.indexed_operands != 0) [[unlikely]] {
    run_indexed(wave, instruction);
    return;
  }
  Execution(wave, instruction).run(instruction.operands.data());
}

// Both halves read before either writes. They never have the same destination.
void run_dual(Wave& wave, const Instruction& instruction) {
  if (wave.size != kHalfLanes) {
    throw Fault{Fault::Kind::kIllegalInstruction, "reached a dual instruction in a wave of 64"};
  }
  const Instruction& first = instruction.halves[0];
  const Instruction& second = instruction.halves[1];
  Row& destination = wave.vector[first.operands[0].index];
  Row held = destination;
  first.run(wave, first);
  std::swap(held, destination);
  second.run(wave, second);
  destination = held;
}

bool has_wide_vectors() {
  static const bool kSupported = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                                 __builtin_cpu_supports("bmi2");
  return kSupported;
}

}  // namespace gantry::sim::hsa
