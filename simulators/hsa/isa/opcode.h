// The meaning of each mnemonic. A family of instructions lives in a file of its own, as a table
// with a line for each.
#pragma once

#include <string>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <unordered_map>

#include "simulators/hsa/isa/instruction.h"

namespace gantry::sim::hsa {

// The tables spell types as the mnemonics do.
using u16 = uint16_t;
using i16 = int16_t;
using u32 = uint32_t;
using i32 = int32_t;
using u64 = uint64_t;
using i64 = int64_t;

// A result, and the carry or condition that goes with it.
template <class T>
struct Flagged {
  T value;
  bool flag;
};

enum Trait : uint16_t {
  kPlain = 0,
  kNoOperands = 1 << 0,       // the text after the mnemonic does not matter
  kAccumulates = 1 << 1,      // the destination is also the last source
  kKeepsHalf = 1 << 2,        // a 16-bit result leaves the rest of the register alone
  kWritesHigh = 1 << 3,       // a 16-bit result goes to the high half
  kPacked = 1 << 4,           // it is done once for each half of the operands
  kMixed = 1 << 5,            // op_sel_hi says which sources are halves
  kWritesExec = 1 << 6,       // a comparison also goes to EXEC
  kHasCarryOut = 1 << 7,      // the second operand takes a mask
  kTestsResult = 1 << 8,      // SCC says whether the result is not zero
  kSignedShort = 1 << 9,      // a 16-bit immediate is sign-extended
  kNegMeansSigned = 1 << 10,  // neg_lo says which sources are signed, and is the variant
};

struct LaneInputs;
struct LaneOutputs;
using LaneLoop = void (*)(const LaneInputs&, LaneOutputs&, LaneMask);

struct Opcode {
  Handler run = nullptr;
  unsigned traits = kPlain;
  uint32_t variant = 0;  // for a handler that serves several mnemonics

  // Vector arithmetic.
  Type result = Type::kNone;
  std::array<Type, 3> sources{};
  LaneLoop all_lanes = nullptr;  // may be null; may compute inactive lanes too
  LaneLoop some_lanes = nullptr;

  bool has(Trait trait) const { return (traits & trait) != 0; }
};

class OpcodeTable {
 public:
  // The table of every chip's instructions; the disassembler knows which a chip has. Any thread may
  // use it.
  static const OpcodeTable& get();

  const Opcode* find(const std::string& mnemonic) const;

  // An integer instruction that saturates under the `clamp` modifier is added as "NAME clamp".
  void add(std::string_view mnemonic, Opcode opcode, unsigned traits = kPlain,
           uint32_t variant = 0);
  void add(std::string_view mnemonic, Handler run, unsigned traits = kPlain, uint32_t variant = 0);
  // Adds a mnemonic that computes what an earlier one does.
  void alias(std::string_view mnemonic, std::string_view earlier, unsigned traits = kPlain);

 private:
  std::unordered_map<std::string, Opcode> opcodes_;
};

void add_scalar_arithmetic(OpcodeTable& table);
void add_control(OpcodeTable& table);
void add_vector_integer(OpcodeTable& table);
void add_vector_float(OpcodeTable& table);
void add_vector_conversions(OpcodeTable& table);
void add_vector_comparisons(OpcodeTable& table);
void add_cross_lane(OpcodeTable& table);
void add_loads_and_stores(OpcodeTable& table);
void add_atomics(OpcodeTable& table);
void add_gfx11_names(OpcodeTable& table);  // after all the others

// The result and parameter types of a lambda, from which a table learns an instruction's operands.
template <class Lambda>
struct Signature : Signature<decltype(&Lambda::operator())> {};

template <class Lambda, class R, class... Parameters>
struct Signature<R (Lambda::*)(Parameters...) const> {
  using Result = R;
  template <size_t I>
  using Parameter = std::tuple_element_t<I, std::tuple<Parameters...>>;
  using Indices = std::index_sequence_for<Parameters...>;
};

template <class T>
constexpr Type kTypeOf = Type::kNone;
template <>
inline constexpr Type kTypeOf<bool> = Type::kBit;
template <>
inline constexpr Type kTypeOf<u16> = Type::kInt16;
template <>
inline constexpr Type kTypeOf<i16> = Type::kInt16;
template <>
inline constexpr Type kTypeOf<Half> = Type::kHalf;
template <>
inline constexpr Type kTypeOf<u32> = Type::kInt32;
template <>
inline constexpr Type kTypeOf<i32> = Type::kInt32;
template <>
inline constexpr Type kTypeOf<float> = Type::kFloat;
template <>
inline constexpr Type kTypeOf<u64> = Type::kUint64;
template <>
inline constexpr Type kTypeOf<i64> = Type::kInt64;
template <>
inline constexpr Type kTypeOf<double> = Type::kDouble;
template <class T>
constexpr Type kTypeOf<Flagged<T>> = kTypeOf<T>;

template <class T>
constexpr bool kIsFlagged = false;
template <class T>
constexpr bool kIsFlagged<Flagged<T>> = true;

}  // namespace gantry::sim::hsa
