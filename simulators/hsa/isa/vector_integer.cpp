// The vector unit's moves, integer arithmetic and bit operations.
#include <fmt/core.h>

#include "simulators/hsa/isa/vector_unit.h"

namespace gantry::sim::hsa {
namespace {

u64 unsigned_24(u32 value) {
  return value & 0xffffff;
}

i64 signed_24(u32 value) {
  return static_cast<i32>(value << 8) >> 8;
}

u64 join(u32 high, u32 low) {
  return u64{high} << 32 | low;
}

// Each byte of `selectors` picks a byte of `bytes`, the sign of one, or a constant.
u32 permute_bytes(u64 bytes, u32 selectors) {
  u32 result = 0;
  for (unsigned shift = 0; shift < 32; shift += 8) {
    u32 selector = selectors >> shift & 0xff;
    u32 byte = selector == 12 ? 0 : 0xff;
    if (selector < 8) {
      byte = bytes >> (selector * 8) & 0xff;
    } else if (selector < 12) {
      byte = (bytes >> ((selector - 8) * 16 + 15) & 1) * 0xff;
    }
    result |= byte << shift;
  }
  return result;
}

// Sums `term` over the pairs of `kWidth`-bit fields of `a` and `b`.
template <unsigned kWidth, class T, class Term>
i64 sum_over_fields(T a, T b, Term term) {
  i64 sum = 0;
  for (unsigned offset = 0; offset < 32; offset += kWidth) {
    sum += term(i64{extract_bits(a, offset, kWidth)}, i64{extract_bits(b, offset, kWidth)});
  }
  return sum;
}

template <unsigned kWidth>
Opcode sum_of_differences() {
  return each([](u32 a, u32 b, u32 c) -> u32 {
    return c + sum_over_fields<kWidth>(a, b, [](i64 x, i64 y) { return std::abs(x - y); });
  });
}

// Adds an instruction that wraps, and its twin that saturates. `Exact` computes without overflow.
template <class T, class Exact>
void add_saturating(OpcodeTable& t, std::string_view name, Exact /*exact*/,
                    unsigned traits = kPlain) {
  t.add(name, fast([](T a, T b) { return static_cast<T>(Exact{}(a, b)); }), traits);
  t.add(fmt::format("{} clamp", name), each([](T a, T b) { return saturate<T>(Exact{}(a, b)); }),
        traits);
}

template <class T, class Source, class Exact>
void add_saturating_3(OpcodeTable& t, std::string_view name, Exact /*exact*/,
                      unsigned traits = kPlain) {
  t.add(name, each([](Source a, Source b, T c) { return static_cast<T>(Exact{}(a, b) + c); }),
        traits);
  t.add(fmt::format("{} clamp", name),
        each([](Source a, Source b, T c) { return saturate<T>(Exact{}(a, b) + c); }), traits);
}

template <class T, unsigned kWidth>
void add_dot_product(OpcodeTable& t, std::string_view name) {
  add_saturating_3<T, T>(
      t, name, [](T a, T b) { return sum_over_fields<kWidth>(a, b, std::multiplies<>()); });
}

// Either source may be signed.
template <unsigned kWidth>
i64 mixed_dot_product(u32 a, u32 b, Variant signed_sources) {
  auto value = [&](i64 field, u32 source) {
    return (signed_sources.value >> source & 1) != 0 ? extract_bits(field, 0, kWidth) : field;
  };
  return sum_over_fields<kWidth>(a, b, [&](i64 x, i64 y) { return value(x, 0) * value(y, 1); });
}

template <unsigned kWidth>
void add_mixed_dot_product(OpcodeTable& t, std::string_view name) {
  t.add(name, each([](u32 a, u32 b, i32 c, Variant signs) {
          return static_cast<i32>(mixed_dot_product<kWidth>(a, b, signs) + c);
        }),
        kNegMeansSigned);
  t.add(fmt::format("{} clamp", name), each([](u32 a, u32 b, i32 c, Variant signs) {
          return saturate<i32>(mixed_dot_product<kWidth>(a, b, signs) + c);
        }),
        kNegMeansSigned);
}

template <class T>
void add_extremes(OpcodeTable& t, std::string_view type) {
  unsigned traits = sizeof(T) == 2 ? kKeepsHalf : kPlain;
  t.add(fmt::format("v_min_{}", type), fast([](T a, T b) { return std::min(a, b); }));
  t.add(fmt::format("v_max_{}", type), fast([](T a, T b) { return std::max(a, b); }));
  t.add(fmt::format("v_min3_{}", type), each([](T a, T b, T c) { return std::min({a, b, c}); }),
        traits);
  t.add(fmt::format("v_max3_{}", type), each([](T a, T b, T c) { return std::max({a, b, c}); }),
        traits);
  t.add(fmt::format("v_med3_{}", type), each([](T a, T b, T c) { return median(a, b, c); }),
        traits);
  if constexpr (sizeof(T) == 4) {
    t.add(fmt::format("v_minmax_{}", type),
          each([](T a, T b, T c) { return std::max(std::min(a, b), c); }));
    t.add(fmt::format("v_maxmin_{}", type),
          each([](T a, T b, T c) { return std::min(std::max(a, b), c); }));
  }
}

void add_sums(OpcodeTable& t) {
  auto plus = [](i64 a, i64 b) { return a + b; };
  auto minus = [](i64 a, i64 b) { return a - b; };
  auto minus_reversed = [](i64 a, i64 b) { return b - a; };
  add_saturating<u32>(t, "v_add_u32", plus);
  add_saturating<u32>(t, "v_sub_u32", minus);
  add_saturating<u32>(t, "v_subrev_u32", minus_reversed);
  add_saturating<i32>(t, "v_add_i32", plus);
  add_saturating<i32>(t, "v_sub_i32", minus);
  add_saturating<u16>(t, "v_add_u16", plus);
  add_saturating<u16>(t, "v_sub_u16", minus);
  add_saturating<u16>(t, "v_subrev_u16", minus_reversed);
  add_saturating<i16>(t, "v_add_i16", plus, kKeepsHalf);
  add_saturating<i16>(t, "v_sub_i16", minus, kKeepsHalf);

  t.add("v_add_co_u32", fast([](u32 a, u32 b) { return add_with_carry(a, b, false); }));
  t.add("v_sub_co_u32", fast([](u32 a, u32 b) { return subtract_with_borrow(a, b, false); }));
  t.add("v_subrev_co_u32", fast([](u32 a, u32 b) { return subtract_with_borrow(b, a, false); }));
  t.add("v_addc_co_u32", fast([](u32 a, u32 b, bool c) { return add_with_carry(a, b, c); }));
  t.add("v_subb_co_u32", fast([](u32 a, u32 b, bool c) { return subtract_with_borrow(a, b, c); }));
  t.add("v_subbrev_co_u32",
        fast([](u32 a, u32 b, bool c) { return subtract_with_borrow(b, a, c); }));

  t.add("v_add3_u32", fast([](u32 a, u32 b, u32 c) { return a + b + c; }));
  t.add("v_xad_u32", fast([](u32 a, u32 b, u32 c) { return (a ^ b) + c; }));
  t.add("v_add_lshl_u32", fast([](u32 a, u32 b, u32 c) { return shift_left(a + b, c); }));
  t.add("v_lshl_add_u32", fast([](u32 a, u32 b, u32 c) { return shift_left(a, b) + c; }));
  t.add("v_lshl_add_u64", fast([](u64 a, u32 b, u64 c) { return (a << (b & 7)) + c; }));
  t.add("v_sad_u8", sum_of_differences<8>());
  t.add("v_sad_u16", sum_of_differences<16>());
  t.add("v_sad_u32", sum_of_differences<32>());
}

void add_products(OpcodeTable& t) {
  t.add("v_mul_lo_u16", fast([](u16 a, u16 b) -> u16 { return u32{a} * b; }));
  t.add("v_mul_lo_u32", fast([](u32 a, u32 b) { return a * b; }));
  t.add("v_mul_hi_u32", fast([](u32 a, u32 b) -> u32 { return u64{a} * b >> 32; }));
  t.add("v_mul_hi_i32", fast([](i32 a, i32 b) -> i32 { return i64{a} * b >> 32; }));
  t.add("v_mul_u32_u24", fast([](u32 a, u32 b) -> u32 { return unsigned_24(a) * unsigned_24(b); }));
  t.add("v_mul_i32_i24", fast([](u32 a, u32 b) -> u32 { return signed_24(a) * signed_24(b); }));
  t.add("v_mul_hi_u32_u24",
        each([](u32 a, u32 b) -> u32 { return unsigned_24(a) * unsigned_24(b) >> 32; }));
  t.add("v_mul_hi_i32_i24",
        each([](u32 a, u32 b) -> u32 { return signed_24(a) * signed_24(b) >> 32; }));

  auto times = [](i64 a, i64 b) { return a * b; };
  add_saturating_3<u32, u32>(t, "v_mad_u32_u24",
                             [](u32 a, u32 b) -> i64 { return unsigned_24(a) * unsigned_24(b); });
  add_saturating_3<i32, u32>(t, "v_mad_i32_i24",
                             [](u32 a, u32 b) { return signed_24(a) * signed_24(b); });
  add_saturating_3<u32, u16>(t, "v_mad_u32_u16", times);
  add_saturating_3<i32, i16>(t, "v_mad_i32_i16", times);
  add_saturating_3<u16, u16>(t, "v_mad_legacy_u16", times);
  add_saturating_3<i16, i16>(t, "v_mad_legacy_i16", times);
  add_saturating_3<u16, u16>(t, "v_mad_u16", times, kKeepsHalf);
  add_saturating_3<i16, i16>(t, "v_mad_i16", times, kKeepsHalf);
  t.add("v_mad_u64_u32", fast([](u32 a, u32 b, u64 c) {
          u64 sum = u64{a} * b + c;
          return Flagged<u64>{sum, sum < c};
        }));
  // The flag is bit 64 of the exact result, which is its sign.
  t.add("v_mad_i64_i32", each([](i32 a, i32 b, i64 c) {
          i64 sum = 0;
          bool overflowed = __builtin_add_overflow(i64{a} * b, c, &sum);
          return Flagged<i64>{sum, (sum < 0) != overflowed};
        }));

  add_dot_product<i32, 16>(t, "v_dot2_i32_i16");
  add_dot_product<u32, 16>(t, "v_dot2_u32_u16");
  add_dot_product<i32, 8>(t, "v_dot4_i32_i8");
  add_dot_product<u32, 8>(t, "v_dot4_u32_u8");
  add_dot_product<i32, 4>(t, "v_dot8_i32_i4");
  add_dot_product<u32, 4>(t, "v_dot8_u32_u4");
  add_mixed_dot_product<8>(t, "v_dot4_i32_iu8");
  add_mixed_dot_product<4>(t, "v_dot8_i32_iu4");
  t.alias("v_dot2c_i32_i16", "v_dot2_i32_i16", kAccumulates);
  t.alias("v_dot4c_i32_i8", "v_dot4_i32_i8", kAccumulates);
  t.alias("v_dot8c_i32_i4", "v_dot8_i32_i4", kAccumulates);
}

void add_bit_operations(OpcodeTable& t) {
  t.add("v_not_b32", fast([](u32 a) { return ~a; }));
  t.add("v_and_b32", fast([](u32 a, u32 b) { return a & b; }));
  t.add("v_or_b32", fast([](u32 a, u32 b) { return a | b; }));
  t.add("v_xor_b32", fast([](u32 a, u32 b) { return a ^ b; }));
  t.add("v_xnor_b32", fast([](u32 a, u32 b) { return ~(a ^ b); }));
  t.add("v_or3_b32", fast([](u32 a, u32 b, u32 c) { return a | b | c; }));
  t.add("v_xor3_b32", fast([](u32 a, u32 b, u32 c) { return a ^ b ^ c; }));
  t.add("v_and_or_b32", fast([](u32 a, u32 b, u32 c) { return (a & b) | c; }));
  t.add("v_lshl_or_b32", fast([](u32 a, u32 b, u32 c) { return shift_left(a, b) | c; }));
  t.add("v_bfi_b32", fast([](u32 mask, u32 b, u32 c) { return (mask & b) | (~mask & c); }));
  // Their destination is half a register, which takes the low half of the result.
  for (std::string_view name : {"not", "and", "or", "xor"}) {
    t.alias(fmt::format("v_{}_b16", name), fmt::format("v_{}_b32", name));
  }

  t.add("v_lshlrev_b16", fast([](u16 n, u16 a) { return shift_left(a, n); }));
  t.add("v_lshrrev_b16", fast([](u16 n, u16 a) { return shift_right(a, n); }));
  t.add("v_ashrrev_i16", fast([](u16 n, i16 a) { return shift_right(a, n); }));
  t.add("v_lshlrev_b32", fast([](u32 n, u32 a) { return shift_left(a, n); }));
  t.add("v_lshrrev_b32", fast([](u32 n, u32 a) { return shift_right(a, n); }));
  t.add("v_ashrrev_i32", fast([](u32 n, i32 a) { return shift_right(a, n); }));
  t.add("v_lshlrev_b64", fast([](u32 n, u64 a) { return shift_left(a, n); }));
  t.add("v_lshrrev_b64", fast([](u32 n, u64 a) { return shift_right(a, n); }));
  t.add("v_ashrrev_i64", fast([](u32 n, i64 a) { return shift_right(a, n); }));
  t.add("v_alignbit_b32", fast([](u32 a, u32 b, u32 n) -> u32 { return join(a, b) >> (n & 31); }));
  t.add("v_alignbyte_b32",
        each([](u32 a, u32 b, u32 n) -> u32 { return join(a, b) >> (n & 3) * 8; }));
  t.add("v_perm_b32", each([](u32 a, u32 b, u32 c) { return permute_bytes(join(a, b), c); }));

  t.add("v_bfe_u32", fast([](u32 a, u32 offset, u32 width) {
          return shift_right(a, offset) & bit_mask<u32>(width, 0);
        }));
  t.add("v_bfe_i32", each([](i32 a, u32 offset, u32 width) {
          return extract_bits(a, offset & 31, width & 31);
        }));
  t.add("v_bfm_b32", each([](u32 width, u32 offset) { return bit_mask<u32>(width, offset); }));
  t.add("v_bfrev_b32", fast([](u32 a) { return reverse_bits(a); }));
  t.add("v_ffbl_b32", fast([](u32 a) { return first_one_from_bottom(a); }));
  t.add("v_ffbh_u32", fast([](u32 a) { return first_one_from_top(a); }));
  t.add("v_ffbh_i32", each([](i32 a) { return first_unlike_sign(a); }));
  t.add("v_bcnt_u32_b32", fast([](u32 a, u32 b) { return std::popcount(a) + b; }));
  t.add("v_mbcnt_lo_u32_b32", fast([](u32 a, u32 b, LaneIndex lane) {
          return std::popcount(a & bit_mask<u64>(lane.value, 0)) + b;
        }));
  t.add("v_mbcnt_hi_u32_b32", fast([](u32 a, u32 b, LaneIndex lane) {
          return std::popcount(join(a, 0) & bit_mask<u64>(lane.value, 0)) + b;
        }));
}

}  // namespace

void add_vector_integer(OpcodeTable& t) {
  t.add("v_mov_b32", fast([](u32 a) { return a; }));
  t.add("v_mov_b64", fast([](u64 a) { return a; }));
  t.add("v_cndmask_b32", fast([](u32 a, u32 b, bool second) { return second ? b : a; }));
  t.add("v_mov_b16", fast([](u16 a) { return a; }));
  t.add("v_cndmask_b16", fast([](u16 a, u16 b, bool second) { return second ? b : a; }));
  t.alias("v_accvgpr_read_b32", "v_mov_b32");
  t.alias("v_accvgpr_write_b32", "v_mov_b32");
  t.alias("v_accvgpr_mov_b32", "v_mov_b32");

  add_sums(t);
  add_products(t);
  add_bit_operations(t);
  add_extremes<u16>(t, "u16");
  add_extremes<i16>(t, "i16");
  add_extremes<u32>(t, "u32");
  add_extremes<i32>(t, "i32");

  for (std::string_view name :
       {"add_u16",       "add_i16",       "sub_u16",       "sub_i16",       "mad_u16",
        "mad_i16",       "add_u16 clamp", "add_i16 clamp", "sub_u16 clamp", "sub_i16 clamp",
        "mad_u16 clamp", "mad_i16 clamp", "mul_lo_u16",    "min_u16",       "min_i16",
        "max_u16",       "max_i16",       "lshlrev_b16",   "lshrrev_b16",   "ashrrev_i16"}) {
    t.alias(fmt::format("v_pk_{}", name), fmt::format("v_{}", name), kPacked);
  }
}

}  // namespace gantry::sim::hsa
