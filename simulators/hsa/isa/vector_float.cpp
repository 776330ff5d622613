// The vector unit's arithmetic on halves, floats and doubles.
//
// Where the hardware approximates (reciprocals, roots, exponentials), the result here is the
// host's, which is at least as close.
#include <fmt/core.h>

#include <numbers>

#include "simulators/hsa/isa/vector_unit.h"

namespace gantry::sim::hsa {
namespace {

// The type that the C library computes a T in.
template <class T>
using Promoted = std::conditional_t<std::is_same_v<T, Half>, double, T>;

// Halves are too rare to be worth a second loop each.
template <class T, class Compute>
Opcode usual(Compute compute) {
  if constexpr (std::is_same_v<T, Half>) {
    return each(compute);
  } else {
    return fast(compute);
  }
}

template <class T>
T fused(T a, T b, T c) {
  return static_cast<T>(std::fma(Promoted<T>{a}, Promoted<T>{b}, Promoted<T>{c}));
}

// The unfused multiply-adds know no subnormal numbers.
template <class T>
T flush(T value) {
  constexpr double kLeastNormal = sizeof(T) == 2 ? 0x1p-14 : 0x1p-126;
  return std::abs(double{value}) < kLeastNormal ? static_cast<T>(value * 0) : value;
}

template <class T>
T unfused(T a, T b, T c) {
  return flush(static_cast<T>(flush(static_cast<T>(flush(a) * flush(b))) + flush(c)));
}

template <class T>
T fraction(T value) {
  auto rest = static_cast<T>(value - std::floor(Promoted<T>{value}));
  return rest == 1 ? from_bits<T>(to_bits(rest) - 1) : rest;
}

template <class T>
T mantissa(T value) {
  int unused = 0;
  return static_cast<T>(std::frexp(Promoted<T>{value}, &unused));
}

i32 exponent(double value) {
  int found = 0;
  std::frexp(value, &found);
  return std::isfinite(value) ? found : 0;
}

// The hardware measures angles in turns.
double radians(double turns) {
  return std::remainder(turns, 1.0) * 2 * std::numbers::pi;
}

// The first 1201 bits of 2/pi after the point.
constexpr std::array<u64, 19> kTwoOverPi{
    0xa2f9836e4e441529, 0xfc2757d1f534ddc0, 0xdb6295993c439041, 0xfe5163abdebbc561,
    0xb7246e3a424dd2e0, 0x06492eea09d1921c, 0xfe1deb1cb129a73e, 0xe88235f52ebb4484,
    0xe99c7026b45f7e41, 0x3991d639835339f4, 0x9c845f8bbdf9283b, 0x1ff897ffde05980f,
    0xef2f118b5a0a6d1f, 0x6d367ecf27cb09b7, 0x4f463f669e5fea2d, 0x7527bac7ebe5f17b,
    0x3d0739f78a5292ea, 0x6bfb5fb11f8d5d08, 0x56033046fc7b0000};

// The 53 bits of 2/pi that matter for reducing `value`, or a later run of 53, scaled into place.
double two_over_pi_segment(double value, u32 segment) {
  int biased_exponent = to_bits(value) >> 52 & 0x7ff;
  int first = static_cast<int>(segment & 31) * 53 + std::max(biased_exponent - 1077, 0);
  auto word = [](size_t index) { return index < kTwoOverPi.size() ? kTwoOverPi[index] : 0; };
  u64 bits = word(first / 64) << (first % 64);
  if (first % 64 != 0) {
    bits |= word(first / 64 + 1) >> (64 - first % 64);
  }
  int scale = -53 - first + (biased_exponent >= 1968 ? 128 : 0);
  return std::ldexp(static_cast<double>(bits >> 11), scale);
}

template <class T>
void add_every_width(OpcodeTable& t) {
  using P = Promoted<T>;
  using Exponent = std::conditional_t<sizeof(T) == 2, i16, i32>;
  auto name = [](std::string_view stem) { return fmt::format("v_{}_f{}", stem, kBitsIn<T>); };
  unsigned three_sources = sizeof(T) == 2 ? kKeepsHalf : kPlain;
  t.add(name("add"), usual<T>([](T a, T b) -> T { return a + b; }));
  t.add(name("mul"), usual<T>([](T a, T b) -> T { return a * b; }));
  t.add(name("fma"), usual<T>([](T a, T b, T c) { return fused(a, b, c); }), three_sources);
  t.add(name("min"), usual<T>([](T a, T b) { return minimum(a, b); }));
  t.add(name("max"), usual<T>([](T a, T b) { return maximum(a, b); }));
  t.add(name("floor"), usual<T>([](T a) -> T { return std::floor(P{a}); }));
  t.add(name("ceil"), usual<T>([](T a) -> T { return std::ceil(P{a}); }));
  t.add(name("trunc"), usual<T>([](T a) -> T { return std::trunc(P{a}); }));
  t.add(name("rndne"), usual<T>([](T a) -> T { return std::nearbyint(P{a}); }));
  t.add(name("fract"), each([](T a) { return fraction(a); }));
  t.add(name("rcp"), usual<T>([](T a) -> T { return 1 / P{a}; }));
  t.add(name("sqrt"), usual<T>([](T a) -> T { return std::sqrt(P{a}); }));
  t.add(name("rsq"), usual<T>([](T a) -> T { return 1 / std::sqrt(double{a}); }));
  t.add(name("ldexp"), each([](T a, Exponent n) -> T { return std::ldexp(P{a}, n); }));
  t.add(name("frexp_mant"), each([](T a) { return mantissa(a); }));
  t.add(name(sizeof(T) == 2 ? "frexp_exp_i16" : "frexp_exp_i32"),
        each([](T a) -> Exponent { return exponent(a); }));
  // A division is a sequence that ends in this instruction, which sees the original operands.
  // Dividing them here gives the right quotient whatever the steps before it rounded.
  t.add(name("div_fixup"), usual<T>([](T /*estimate*/, T divisor, T dividend) -> T {
          return P{dividend} / P{divisor};
        }),
        three_sources);
}

template <class T>
void add_half_and_float(OpcodeTable& t) {
  auto name = [](std::string_view stem) { return fmt::format("v_{}_f{}", stem, kBitsIn<T>); };
  unsigned three_sources = sizeof(T) == 2 ? kKeepsHalf : kPlain;
  t.add(name("sub"), usual<T>([](T a, T b) -> T { return a - b; }));
  t.add(name("subrev"), usual<T>([](T a, T b) -> T { return b - a; }));
  t.add(name("mad"), each([](T a, T b, T c) { return unfused(a, b, c); }), three_sources);
  t.alias(name("madak"), name("mad"));
  t.alias(name("madmk"), name("mad"));
  t.alias(name("mac"), name("mad"), kAccumulates);
  t.add(name("min3"), each([](T a, T b, T c) { return minimum(minimum(a, b), c); }), three_sources);
  t.add(name("max3"), each([](T a, T b, T c) { return maximum(maximum(a, b), c); }), three_sources);
  t.add(name("med3"), each([](T a, T b, T c) { return median(a, b, c); }), three_sources);
  t.add(name("minmax"), each([](T a, T b, T c) { return maximum(minimum(a, b), c); }));
  t.add(name("maxmin"), each([](T a, T b, T c) { return minimum(maximum(a, b), c); }));
  t.add(name("exp"), each([](T a) -> T { return std::exp2(Promoted<T>{a}); }));
  t.add(name("log"), each([](T a) -> T { return std::log2(Promoted<T>{a}); }));
  t.add(name("sin"), each([](T a) -> T { return std::sin(radians(a)); }));
  t.add(name("cos"), each([](T a) -> T { return std::cos(radians(a)); }));
}

template <class T>
void add_float_and_double(OpcodeTable& t) {
  auto name = [](std::string_view stem) { return fmt::format("v_{}_f{}", stem, kBitsIn<T>); };
  t.alias(name("fmac"), name("fma"), kAccumulates);
  // v_div_fixup needs no scaling here, so none is asked for or undone.
  t.add(name("div_scale"), fast([](T a) { return Flagged<T>{a, false}; }));
  t.alias(name("div_fmas"), name("fma"));
}

float from_half(u16 bits) {
  return from_bits<Half>(bits);
}

// Of two pairs of 16-bit reals.
template <float (*kWiden)(u16)>
double dot_product(u32 a, u32 b) {
  return double{kWiden(a)} * kWiden(b) + double{kWiden(a >> 16)} * kWiden(b >> 16);
}

void add_dot_products(OpcodeTable& t) {
  t.add("v_dot2_f32_f16",
        each([](u32 a, u32 b, float c) -> float { return dot_product<from_half>(a, b) + c; }));
  t.add("v_dot2_f32_bf16", each([](u32 a, u32 b, float c) -> float {
          return dot_product<from_brain_float>(a, b) + c;
        }));
  t.add("v_dot2_f16_f16", each([](u32 a, u32 b, Half c) {
          return static_cast<Half>(dot_product<from_half>(a, b) + c);
        }));
  t.add("v_dot2_bf16_bf16", each([](u32 a, u32 b, u16 c) {
          return to_brain_float(
              static_cast<float>(dot_product<from_brain_float>(a, b) + from_brain_float(c)));
        }));
  t.alias("v_dot2c_f32_f16", "v_dot2_f32_f16", kAccumulates);
  t.alias("v_dot2acc_f32_bf16", "v_dot2_f32_bf16", kAccumulates);
}

}  // namespace

void add_vector_float(OpcodeTable& t) {
  add_every_width<Half>(t);
  add_every_width<float>(t);
  add_every_width<double>(t);
  add_half_and_float<Half>(t);
  add_half_and_float<float>(t);
  add_float_and_double<float>(t);
  add_float_and_double<double>(t);

  t.alias("v_fmaak_f32", "v_fma_f32");
  t.alias("v_fmamk_f32", "v_fma_f32");
  t.alias("v_fmac_f16", "v_fma_f16", kAccumulates);
  t.alias("v_fmaak_f16", "v_fma_f16");
  t.alias("v_fmamk_f16", "v_fma_f16");
  t.alias("v_rcp_iflag_f32", "v_rcp_f32");
  t.add("v_mul_legacy_f32", each([](float a, float b) { return a == 0 || b == 0 ? 0 : a * b; }));
  t.add("v_fma_dx9_zero_f32",
        each([](float a, float b, float c) { return a == 0 || b == 0 ? c : fused(a, b, c); }));
  t.alias("v_fmac_dx9_zero_f32", "v_fma_dx9_zero_f32", kAccumulates);
  t.add("v_fma_legacy_f16", each([](Half a, Half b, Half c) { return fused(a, b, c); }));
  t.add("v_mad_legacy_f16", each([](Half a, Half b, Half c) { return unfused(a, b, c); }));
  t.add("v_div_fixup_legacy_f16",
        each([](Half /*estimate*/, Half b, Half a) -> Half { return a / b; }));
  t.add("v_trig_preop_f64",
        each([](double a, u32 segment) { return two_over_pi_segment(a, segment); }));
  add_dot_products(t);

  t.alias("v_fma_mix_f32", "v_fma_f32", kMixed);
  t.add("v_fma_mixlo_f16", each([](float a, float b, float c) -> Half { return fused(a, b, c); }),
        kMixed | kKeepsHalf);
  t.alias("v_fma_mixhi_f16", "v_fma_mixlo_f16", kWritesHigh);

  for (std::string_view name :
       {"add_f16", "mul_f16", "fma_f16", "min_f16", "max_f16", "add_f32", "mul_f32", "fma_f32"}) {
    t.alias(fmt::format("v_pk_{}", name), fmt::format("v_{}", name), kPacked);
  }
  t.alias("v_pk_fmac_f16", "v_pk_fma_f16", kAccumulates);
}

}  // namespace gantry::sim::hsa
