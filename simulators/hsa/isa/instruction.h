// A decoded instruction. It is immutable once decoded, so any thread may execute it.
#pragma once

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

namespace gantry::sim::hsa {

// Of the larger wave. A wave of 32 uses the low half of each register and mask.
constexpr unsigned kLanes = 64;
constexpr unsigned kHalfLanes = kLanes / 2;
using LaneMask = uint64_t;
constexpr LaneMask kAllLanes = ~LaneMask{0};
constexpr LaneMask kLowLanes = kAllLanes >> kHalfLanes;

template <class Visit>
[[gnu::always_inline]] inline void for_each_lane(LaneMask lanes, Visit visit) {
  for (; lanes != 0; lanes &= lanes - 1) {
    visit(static_cast<unsigned>(std::countr_zero(lanes)));
  }
}

// Scalar registers are numbered as gfx9 encodes them. Those from 128 on are moved out of the way of
// gfx11, which has four more ordinary ones.
constexpr unsigned kVcc = 106;
constexpr unsigned kM0 = 124;
constexpr unsigned kExec = 126;
constexpr unsigned kFlatScratch = 128;
constexpr unsigned kXnackMask = 130;
constexpr unsigned kDiscarded = 132;  // takes what is written to `null`
constexpr unsigned kScalarRegisters = 134;

// Accumulator registers are numbered after the ordinary vector registers.
constexpr unsigned kFirstAccumulator = 256;
constexpr unsigned kVectorRegisters = 512;

// The two 4 GiB windows through which flat instructions reach LDS and private memory.
constexpr uint64_t kSharedAperture = uint64_t{1} << 48;
constexpr uint64_t kPrivateAperture = uint64_t{2} << 48;

using Half = _Float16;

// What an instruction takes an operand to be. It decides what a constant or a negation means.
enum class Type : uint8_t { kNone, kBit, kInt16, kHalf, kInt32, kFloat, kUint64, kInt64, kDouble };

constexpr bool is_wide(Type type) {
  return type >= Type::kUint64;
}

// A part of a 32-bit register.
struct Field {
  uint8_t shift = 0;
  uint8_t width = 32;

  bool is_whole() const { return width == 32; }
};
constexpr Field kLowHalf{0, 16};
constexpr Field kHighHalf{16, 16};

struct Operand {
  enum class Kind : uint8_t { kOff, kVector, kScalar, kInline, kLiteral };

  Kind kind = Kind::kOff;
  uint16_t index = 0;  // of the first register
  uint8_t count = 0;   // of registers
  Field field;
  bool sign_extend = false;
  bool absolute = false;
  bool negate = false;
  bool widen_half = false;  // the field holds a half where the instruction wants a float
  // A constant, as an operand of each width sees it.
  uint32_t as_half = 0;
  uint32_t as_32 = 0;
  uint64_t as_64 = 0;

  bool is_vector() const { return kind == Kind::kVector; }
  bool is_off() const { return kind == Kind::kOff; }
  bool has_modifiers() const { return !field.is_whole() || absolute || negate; }
};

// `null` reads as 0.
constexpr Operand kNullOperand{.kind = Operand::Kind::kInline, .index = kDiscarded};

// The second dword of a 64-bit operand that holds two 32-bit values.
inline Operand upper_dword(Operand operand) {
  ++operand.index;
  operand.as_32 = static_cast<int64_t>(operand.as_64) == static_cast<int32_t>(operand.as_32)
                      ? operand.as_64 >> 32
                      : 0;
  return operand;
}

// What becomes of the bits of a destination that lie outside the written field.
enum class Unused : uint8_t { kZero, kSignExtend, kPreserve };

// The lane that each lane takes its first source from, in a DPP instruction.
struct LaneShuffle {
  static constexpr int8_t kNoLane = -1;

  std::array<int8_t, kLanes> source{};
  LaneMask written = kAllLanes;
  bool missing_reads_zero = false;  // otherwise a lane without a source is not written
  bool reads_inactive = false;
};

struct Instruction;
struct Opcode;
struct Wave;
using Handler = void (*)(Wave&, const Instruction&);

struct Instruction {
  Handler run = nullptr;
  const Opcode* opcode = nullptr;
  uint8_t size = 0;
  uint8_t operand_count = 0;
  uint16_t immediate = 0;             // the low 16 bits of the encoding
  std::array<Operand, 6> operands{};  // in the order of the assembly text

  // Vector arithmetic. The masks have a bit for each source.
  bool clamp = false;
  float output_scale = 1;
  Unused unused = Unused::kPreserve;
  uint8_t op_sel = 0;
  uint8_t op_sel_hi = 0;
  uint8_t neg_lo = 0;
  uint8_t neg_hi = 0;
  std::unique_ptr<LaneShuffle> shuffle;

  // The two instructions that a dual one issues together.
  std::vector<Instruction> halves;

  // Memory.
  int32_t offset = 0;
  int32_t second_offset = 0;
  bool coherent = false;     // it goes past the nearest cache
  bool returns_old = false;  // if it is an atomic

  std::string text;
};

}  // namespace gantry::sim::hsa
