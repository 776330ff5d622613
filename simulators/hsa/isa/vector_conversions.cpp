// Conversions between number formats, and the packing of two results into a register.
#include <fmt/core.h>

#include "simulators/hsa/isa/vector_unit.h"

namespace gantry::sim::hsa {
namespace {

template <class To, class From>
Opcode convert() {
  return fast([](From value) -> To {
    if constexpr (kIsReal<To>) {
      return static_cast<To>(value);
    } else {
      return to_integer<To>(value);
    }
  });
}

u16 half_towards_zero(float value) {
  auto nearest = static_cast<Half>(value);
  return to_bits(nearest) - (std::abs(float{nearest}) > std::abs(value) ? 1 : 0);
}

// Maps the reals up to 1 onto the whole range of an integer type.
template <class Integer>
Integer normalize(double value) {
  constexpr double kLeast = std::is_signed_v<Integer> ? -1 : 0;
  return to_integer<Integer>(
      std::nearbyint(std::clamp(value, kLeast, 1.0) * std::numeric_limits<Integer>::max()));
}

template <class Integer, class Real>
Opcode normalize_and_pack() {
  return each(
      [](Real a, Real b) { return pack_halves(normalize<Integer>(a), normalize<Integer>(b)); });
}

u32 insert_byte(float value, u32 position, u32 old) {
  u32 shift = position % 4 * 8;
  return (old & ~(0xffU << shift)) | u32{to_integer<uint8_t>(std::nearbyint(value))} << shift;
}

}  // namespace

void add_vector_conversions(OpcodeTable& t) {
  t.add("v_cvt_f32_i32", convert<float, i32>());
  t.add("v_cvt_f32_u32", convert<float, u32>());
  t.add("v_cvt_f32_f16", convert<float, Half>());
  t.add("v_cvt_f32_f64", convert<float, double>());
  t.add("v_cvt_f64_i32", convert<double, i32>());
  t.add("v_cvt_f64_u32", convert<double, u32>());
  t.add("v_cvt_f64_f32", convert<double, float>());
  t.add("v_cvt_f16_i16", convert<Half, i16>());
  t.add("v_cvt_f16_u16", convert<Half, u16>());
  t.add("v_cvt_f16_f32", convert<Half, float>());
  t.add("v_cvt_i32_f32", convert<i32, float>());
  t.add("v_cvt_i32_f64", convert<i32, double>());
  t.add("v_cvt_u32_f32", convert<u32, float>());
  t.add("v_cvt_u32_f64", convert<u32, double>());
  t.add("v_cvt_i16_f16", convert<i16, Half>());
  t.add("v_cvt_u16_f16", convert<u16, Half>());
  t.add("v_cvt_i32_i16", fast([](i16 a) -> i32 { return a; }));
  t.add("v_cvt_u32_u16", fast([](u16 a) -> u32 { return a; }));
  t.add("v_cvt_flr_i32_f32", each([](float a) { return to_integer<i32>(std::floor(a)); }));
  t.add("v_cvt_rpi_i32_f32", each([](float a) { return to_integer<i32>(std::floor(a + 0.5)); }));
  t.add("v_cvt_off_f32_i4",
        each([](i32 a) { return static_cast<float>(extract_bits(a, 0, 4)) / 16; }));
  t.add("v_cvt_norm_i16_f16", each([](Half a) { return normalize<i16>(a); }));
  t.add("v_cvt_norm_u16_f16", each([](Half a) { return normalize<u16>(a); }));

  Opcode from_byte = fast([](u32 a, Variant byte) -> float { return a >> byte.value * 8 & 0xff; });
  for (u32 byte = 0; byte < 4; ++byte) {
    t.add(fmt::format("v_cvt_f32_ubyte{}", byte), from_byte, kPlain, byte);
  }

  t.add("v_pack_b32_f16", each([](Half a, Half b) { return pack_halves(to_bits(a), to_bits(b)); }));
  t.add("v_cvt_pkrtz_f16_f32", each([](float a, float b) {
          return pack_halves(half_towards_zero(a), half_towards_zero(b));
        }));
  t.add("v_cvt_pk_u16_u32",
        each([](u32 a, u32 b) { return pack_halves(saturate<u16>(a), saturate<u16>(b)); }));
  t.add("v_cvt_pk_i16_i32",
        each([](i32 a, i32 b) { return pack_halves(saturate<i16>(a), saturate<i16>(b)); }));
  t.add("v_cvt_pk_u16_f32",
        each([](float a, float b) { return pack_halves(to_integer<u16>(a), to_integer<u16>(b)); }));
  t.add("v_cvt_pk_i16_f32",
        each([](float a, float b) { return pack_halves(to_integer<i16>(a), to_integer<i16>(b)); }));
  t.add("v_cvt_pk_u8_f32",
        each([](float a, u32 position, u32 old) { return insert_byte(a, position, old); }));
  t.add("v_cvt_pknorm_i16_f32", normalize_and_pack<i16, float>());
  t.add("v_cvt_pknorm_u16_f32", normalize_and_pack<u16, float>());
  t.add("v_cvt_pknorm_i16_f16", normalize_and_pack<i16, Half>());
  t.add("v_cvt_pknorm_u16_f16", normalize_and_pack<u16, Half>());
  t.add("v_sat_pk_u8_i16", each([](i32 a) -> u16 {
          return saturate<uint8_t>(static_cast<i16>(a)) | saturate<uint8_t>(a >> 16) << 8;
        }));
}

}  // namespace gantry::sim::hsa
