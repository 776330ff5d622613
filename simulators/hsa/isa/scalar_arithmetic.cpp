// The scalar unit's arithmetic, logic and comparisons.
#include <fmt/core.h>

#include "simulators/hsa/isa/arithmetic.h"
#include "simulators/hsa/isa/wave.h"

namespace gantry::sim::hsa {
namespace {

// A `bool` parameter is SCC. The others are the operands from `first` on.
template <class T>
T read(const Wave& wave, const Operand& operand) {
  if constexpr (std::is_same_v<T, bool>) {
    return wave.scc;
  } else if constexpr (sizeof(T) == 8) {
    return wave.read_64(operand, kTypeOf<T>);
  } else {
    return wave.read_32(operand);
  }
}

template <class T>
void write(Wave& wave, const Operand& operand, T value) {
  if constexpr (sizeof(T) == 8) {
    wave.set_pair(operand.index, value);
  } else {
    wave.scalar[operand.index] = value;
  }
}

template <class Compute, size_t... I>
auto call(const Wave& wave, const Operand* sources, std::index_sequence<I...> /*indices*/) {
  return Compute{}(read<typename Signature<Compute>::template Parameter<I>>(wave, sources[I])...);
}

template <class Compute>
void run_scalar(Wave& wave, const Instruction& instruction) {
  const Operand* operands = instruction.operands.data();
  auto result = call<Compute>(wave, operands + 1, typename Signature<Compute>::Indices{});
  if constexpr (kIsFlagged<decltype(result)>) {
    write(wave, operands[0], result.value);
    wave.scc = result.flag;
  } else {
    write(wave, operands[0], result);
    if (instruction.opcode->has(kTestsResult)) {
      wave.scc = result != 0;
    }
  }
}

template <class Compute>
Handler op(Compute /*compute*/) {
  return run_scalar<Compute>;
}

template <class T>
void compare(Wave& wave, const Instruction& instruction) {
  wave.scc = is_related(read<T>(wave, instruction.operands[0]),
                        read<T>(wave, instruction.operands[1]), instruction.opcode->variant);
}

template <class T>
void compare_bit(Wave& wave, const Instruction& instruction) {
  T bits =
      shift_right(read<T>(wave, instruction.operands[0]), wave.read_32(instruction.operands[1]));
  wave.scc = (bits & 1) == instruction.opcode->variant;
}

// EXEC becomes the function of the source and EXEC. The destination takes the old or the new one.
template <class T, class Compute, bool kSavesOld>
void update_exec(Wave& wave, const Instruction& instruction) {
  constexpr Operand kExecOperand{.kind = Operand::Kind::kScalar, .index = kExec};
  T old = read<T>(wave, kExecOperand);
  auto fresh = static_cast<T>(Compute{}(read<T>(wave, instruction.operands[1]), old));
  write(wave, instruction.operands[0], kSavesOld ? old : fresh);
  write(wave, kExecOperand, fresh);
  wave.scc = fresh != 0;
}

template <bool kSavesOld, class Compute>
void add_exec_update(OpcodeTable& t, std::string_view name, Compute /*compute*/) {
  std::string_view form = kSavesOld ? "saveexec" : "wrexec";
  t.add(fmt::format("s_{}_{}_b32", name, form), update_exec<u32, Compute, kSavesOld>);
  t.add(fmt::format("s_{}_{}_b64", name, form), update_exec<u64, Compute, kSavesOld>);
}

template <class Compute>
void add_logic(OpcodeTable& t, std::string_view name, Compute compute) {
  t.add(fmt::format("s_{}_b32", name), op([](u32 a, u32 b) -> u32 { return Compute{}(a, b); }),
        kTestsResult);
  t.add(fmt::format("s_{}_b64", name), run_scalar<Compute>, kTestsResult);
  add_exec_update<true>(t, name, compute);
}

Flagged<i32> with_overflow(i64 exact) {
  return {static_cast<i32>(exact), exact != static_cast<i32>(exact)};
}

template <unsigned kShift>
Handler shift_and_add() {
  return op([](u32 a, u32 b) {
    u64 sum = (u64{a} << kShift) + b;
    return Flagged<u32>{static_cast<u32>(sum), sum >> 32 != 0};
  });
}

template <class T>
T whole_quads(T mask) {
  constexpr auto kFirstOfEach = static_cast<T>(0x1111111111111111);
  return ((mask | mask >> 1 | mask >> 2 | mask >> 3) & kFirstOfEach) * 0xf;
}

template <class T>
void add_bit_operations(OpcodeTable& t) {
  using Signed = std::make_signed_t<T>;
  auto name = [](std::string_view stem) { return fmt::format("{}{}", stem, kBitsIn<T>); };
  t.add(name("s_mov_b"), op([](T a) { return a; }));
  t.add(name("s_cmov_b"), op([](T a, T old, bool scc) { return scc ? a : old; }), kAccumulates);
  t.add(name("s_cselect_b"), op([](T a, T b, bool scc) { return scc ? a : b; }));
  t.add(name("s_not_b"), op([](T a) { return ~a; }), kTestsResult);
  t.add(name("s_wqm_b"), op([](T a) { return whole_quads(a); }), kTestsResult);
  t.add(name("s_brev_b"), op([](T a) { return reverse_bits(a); }));
  t.add(name("s_lshl_b"), op([](T a, u32 b) { return shift_left(a, b); }), kTestsResult);
  t.add(name("s_lshr_b"), op([](T a, u32 b) { return shift_right(a, b); }), kTestsResult);
  t.add(name("s_ashr_i"), op([](Signed a, u32 b) { return shift_right(a, b); }), kTestsResult);
  t.add(name("s_bfm_b"), op([](u32 width, u32 offset) { return bit_mask<T>(width, offset); }));
  t.add(name("s_bfe_u"),
        op([](T a, u32 b) { return extract_bits(a, b % kBitsIn<T>, b >> 16 & 0x7f); }),
        kTestsResult);
  t.add(name("s_bfe_i"),
        op([](Signed a, u32 b) { return extract_bits(a, b % kBitsIn<T>, b >> 16 & 0x7f); }),
        kTestsResult);
  t.add(name("s_bcnt0_i32_b"), op([](T a) { return std::popcount<T>(~a); }), kTestsResult);
  t.add(name("s_bcnt1_i32_b"), op([](T a) { return std::popcount(a); }), kTestsResult);
  t.add(name("s_ff0_i32_b"), op([](T a) { return first_one_from_bottom<T>(~a); }));
  t.add(name("s_ff1_i32_b"), op([](T a) { return first_one_from_bottom(a); }));
  t.add(name("s_flbit_i32_b"), op([](T a) { return first_one_from_top(a); }));
  t.add(name("s_bitset0_b"), op([](u32 bit, T old) { return old & ~shift_left<T>(1, bit); }),
        kAccumulates);
  t.add(name("s_bitset1_b"), op([](u32 bit, T old) { return old | shift_left<T>(1, bit); }),
        kAccumulates);
  t.add(name("s_bitcmp0_b"), compare_bit<T>, kPlain, 0);
  t.add(name("s_bitcmp1_b"), compare_bit<T>, kPlain, 1);
}

void add_comparisons(OpcodeTable& t) {
  constexpr std::array kNames{"", "lt", "eq", "le", "gt", "lg", "ge"};
  for (u32 relations = 1; relations < kNames.size(); ++relations) {
    std::string_view name = kNames[relations];
    t.add(fmt::format("s_cmp_{}_i32", name), compare<i32>, kPlain, relations);
    t.add(fmt::format("s_cmp_{}_u32", name), compare<u32>, kPlain, relations);
    t.add(fmt::format("s_cmpk_{}_i32", name), compare<i32>, kSignedShort, relations);
    t.add(fmt::format("s_cmpk_{}_u32", name), compare<u32>, kPlain, relations);
  }
  t.add("s_cmp_eq_u64", compare<u64>, kPlain, kEqual);
  t.add("s_cmp_lg_u64", compare<u64>, kPlain, kLess | kGreater);
}

}  // namespace

void add_scalar_arithmetic(OpcodeTable& t) {
  add_bit_operations<u32>(t);
  add_bit_operations<u64>(t);
  add_comparisons(t);

  add_logic(t, "and", [](u64 a, u64 b) { return a & b; });
  add_logic(t, "or", [](u64 a, u64 b) { return a | b; });
  add_logic(t, "xor", [](u64 a, u64 b) { return a ^ b; });
  add_logic(t, "nand", [](u64 a, u64 b) { return ~(a & b); });
  add_logic(t, "nor", [](u64 a, u64 b) { return ~(a | b); });
  add_logic(t, "xnor", [](u64 a, u64 b) { return ~(a ^ b); });
  auto and_not_first = [](u64 a, u64 b) { return ~a & b; };
  auto and_not_second = [](u64 a, u64 b) { return a & ~b; };
  auto or_not_first = [](u64 a, u64 b) { return ~a | b; };
  add_logic(t, "andn2", and_not_second);
  add_logic(t, "orn2", [](u64 a, u64 b) { return a | ~b; });
  add_exec_update<true>(t, "andn1", and_not_first);
  add_exec_update<true>(t, "orn1", or_not_first);
  add_exec_update<false>(t, "andn1", and_not_first);
  add_exec_update<false>(t, "andn2", and_not_second);

  t.add("s_add_u32", op([](u32 a, u32 b) { return add_with_carry(a, b, false); }));
  t.add("s_addc_u32", op([](u32 a, u32 b, bool scc) { return add_with_carry(a, b, scc); }));
  t.add("s_sub_u32", op([](u32 a, u32 b) { return subtract_with_borrow(a, b, false); }));
  t.add("s_subb_u32", op([](u32 a, u32 b, bool scc) { return subtract_with_borrow(a, b, scc); }));
  t.add("s_add_i32", op([](i32 a, i32 b) { return with_overflow(i64{a} + b); }));
  t.add("s_sub_i32", op([](i32 a, i32 b) { return with_overflow(i64{a} - b); }));
  t.add("s_mul_i32", op([](u32 a, u32 b) { return a * b; }));
  t.add("s_mul_hi_u32", op([](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; }));
  t.add("s_mul_hi_i32", op([](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; }));
  t.add("s_lshl1_add_u32", shift_and_add<1>());
  t.add("s_lshl2_add_u32", shift_and_add<2>());
  t.add("s_lshl3_add_u32", shift_and_add<3>());
  t.add("s_lshl4_add_u32", shift_and_add<4>());
  t.add("s_min_i32", op([](i32 a, i32 b) { return Flagged<i32>{std::min(a, b), a < b}; }));
  t.add("s_min_u32", op([](u32 a, u32 b) { return Flagged<u32>{std::min(a, b), a < b}; }));
  t.add("s_max_i32", op([](i32 a, i32 b) { return Flagged<i32>{std::max(a, b), a > b}; }));
  t.add("s_max_u32", op([](u32 a, u32 b) { return Flagged<u32>{std::max(a, b), a > b}; }));
  t.add("s_abs_i32", op([](i32 a) -> u32 { return std::abs(i64{a}); }), kTestsResult);
  t.add("s_absdiff_i32",
        op([](u32 a, u32 b) -> u32 { return std::abs(i64{static_cast<i32>(a - b)}); }),
        kTestsResult);

  t.add("s_sext_i32_i8", op([](i32 a) { return extract_bits(a, 0, 8); }));
  t.add("s_sext_i32_i16", op([](i32 a) { return extract_bits(a, 0, 16); }));
  t.add("s_flbit_i32", op([](i32 a) { return first_unlike_sign(a); }));
  t.add("s_flbit_i32_i64", op([](i64 a) { return first_unlike_sign(a); }));
  t.add("s_pack_ll_b32_b16", op([](u32 a, u32 b) { return pack_halves(a, b); }));
  t.add("s_pack_lh_b32_b16", op([](u32 a, u32 b) { return pack_halves(a, b >> 16); }));
  t.add("s_pack_hl_b32_b16", op([](u32 a, u32 b) { return pack_halves(a >> 16, b); }));
  t.add("s_pack_hh_b32_b16", op([](u32 a, u32 b) { return pack_halves(a >> 16, b >> 16); }));

  t.alias("s_movk_i32", "s_mov_b32", kSignedShort);
  t.alias("s_cmovk_i32", "s_cmov_b32", kSignedShort);
  t.alias("s_addk_i32", "s_add_i32", kSignedShort | kAccumulates);
  t.alias("s_mulk_i32", "s_mul_i32", kSignedShort | kAccumulates);
}

}  // namespace gantry::sim::hsa
