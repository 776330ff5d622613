// Floats of 8 bits, alone and in twos and fours. They are for storage, and have no arithmetic.
#pragma once

#include "../compatibility/hip/hip_bf16.h"
#include "../compatibility/hip/hip_fp16.h"

namespace gantry {
namespace language {

// In the order of both vendors' enumerations. CUDA has only the first two.
enum ByteFormat { kE4m3, kE5m2, kE4m3Fnuz, kE5m2Fnuz };

using E4m3 = Format<4, 3, Specials::kOnlyNan>;
using E5m2 = Format<5, 2>;
using E4m3Fnuz = Format<4, 3, Specials::kUnsignedZero>;
using E5m2Fnuz = Format<5, 2, Specials::kUnsignedZero>;

__GANTRY_HOST_DEVICE unsigned char to_byte(float value, bool saturates, int format) {
#if defined(__GANTRY_NVPTX__) && __CUDA_ARCH__ >= 890
  if (saturates && format <= kE5m2) {
    return format == kE4m3 ? __nvvm_ff_to_e4m3x2_rn(0, value) : __nvvm_ff_to_e5m2x2_rn(0, value);
  }
#endif
  switch (format) {
    case kE4m3:
      return E4m3::encode(value, Rounding::rn, saturates);
    case kE5m2:
      return E5m2::encode(value, Rounding::rn, saturates);
    case kE4m3Fnuz:
      return E4m3Fnuz::encode(value, Rounding::rn, saturates);
    default:
      return E5m2Fnuz::encode(value, Rounding::rn, saturates);
  }
}

__GANTRY_HOST_DEVICE float from_byte(unsigned char code, int format) {
  switch (format) {
    case kE4m3:
      return E4m3::decode(code);
    case kE5m2:
      return E5m2::decode(code);
    case kE4m3Fnuz:
      return E4m3Fnuz::decode(code);
    default:
      return E5m2Fnuz::decode(code);
  }
}

__GANTRY_HOST_DEVICE unsigned short to_bytes(float2 values, bool saturates, int format) {
  return to_byte(values.x, saturates, format) | to_byte(values.y, saturates, format) << 8;
}

__GANTRY_HOST_DEVICE float2 from_bytes(unsigned short codes, int format) {
  return {from_byte(codes, format), from_byte(codes >> 8, format)};
}

__GANTRY_HOST_DEVICE float2 before_narrowing(double2 values) {
  return {before_narrowing(values.x), before_narrowing(values.y)};
}

// `Defaults` has the members __default_saturation and __default_interpret.
template <class Defaults>
struct Byte : Defaults {
  Byte() = default;

  template <class Number, class = IfNumber<Number>>
  __GANTRY_HOST_DEVICE Byte(Number number)
      : __x(to_byte(before_narrowing(number), true, Defaults::__default_interpret)) {}

  template <class Other, typename Other::__fits_in_float* = nullptr>
  __GANTRY_HOST_DEVICE explicit Byte(Other other) : Byte(static_cast<float>(other)) {}

  __GANTRY_HOST_DEVICE operator float() const {
    return from_byte(__x, Defaults::__default_interpret);
  }

  using __fits_in_float = void;
  unsigned char __x;
};

template <class Defaults>
struct TwoBytes : Defaults {
  TwoBytes() = default;
  __GANTRY_HOST_DEVICE TwoBytes(float2 values)
      : __x(to_bytes(values, true, Defaults::__default_interpret)) {}
  __GANTRY_HOST_DEVICE TwoBytes(double2 values) : TwoBytes(before_narrowing(values)) {}
  __GANTRY_HOST_DEVICE TwoBytes(__half2 values) : TwoBytes(__half22float2(values)) {}
  __GANTRY_HOST_DEVICE TwoBytes(__hip_bfloat162 values) : TwoBytes(__bfloat1622float2(values)) {}

  __GANTRY_HOST_DEVICE operator float2() const {
    return from_bytes(__x, Defaults::__default_interpret);
  }
  __GANTRY_HOST_DEVICE operator __half2() const { return __float22half2_rn(*this); }

  unsigned short __x;
};

template <class Defaults>
struct FourBytes : Defaults {
  FourBytes() = default;
  __GANTRY_HOST_DEVICE FourBytes(float4 values)
      : FourBytes(float2{values.x, values.y}, float2{values.z, values.w}) {}
  __GANTRY_HOST_DEVICE FourBytes(double4 values)
      : FourBytes(double2{values.x, values.y}, double2{values.z, values.w}) {}
  __GANTRY_HOST_DEVICE FourBytes(TwoBytes<Defaults> low, TwoBytes<Defaults> high)
      : __x(join(low.__x, high.__x)) {}

  __GANTRY_HOST_DEVICE operator float4() const {
    const float2 low = from_bytes(__x, Defaults::__default_interpret);
    const float2 high = from_bytes(__x >> 16, Defaults::__default_interpret);
    return {low.x, low.y, high.x, high.y};
  }

  unsigned __x;
};

}  // namespace language
}  // namespace gantry

#define __GANTRY_BYTE_TYPES(vendor, format, saturation, interpretation)                         \
  struct vendor##_fp8_##format##_defaults {                                                     \
    static constexpr vendor##_saturation_t __default_saturation = saturation;                   \
    static constexpr vendor##_fp8_interpretation_t __default_interpret = interpretation;        \
  };                                                                                            \
  using vendor##_fp8_##format = gantry::language::Byte<vendor##_fp8_##format##_defaults>;       \
  using vendor##_fp8x2_##format = gantry::language::TwoBytes<vendor##_fp8_##format##_defaults>; \
  using vendor##_fp8x4_##format = gantry::language::FourBytes<vendor##_fp8_##format##_defaults>;

#define __GANTRY_TO_BYTES(vendor, Result, name, From, function, ...)                            \
  __GANTRY_HOST_DEVICE Result vendor##_cvt_##name(From value, vendor##_saturation_t saturation, \
                                                  vendor##_fp8_interpretation_t format) {       \
    return gantry::language::function(__VA_ARGS__, saturation, format);                         \
  }

#define __GANTRY_BYTE_CONVERSIONS(vendor)                                                         \
  using vendor##_fp8_storage_t = unsigned char;                                                   \
  using vendor##_fp8x2_storage_t = unsigned short;                                                \
  using vendor##_fp8x4_storage_t = unsigned;                                                      \
  __GANTRY_TO_BYTES(vendor, unsigned char, float_to_fp8, float, to_byte, value)                   \
  __GANTRY_TO_BYTES(vendor, unsigned char, double_to_fp8, double, to_byte,                        \
                    gantry::language::before_narrowing(value))                                    \
  __GANTRY_TO_BYTES(vendor, unsigned char, halfraw_to_fp8, __half_raw, to_byte, __half(value))    \
  __GANTRY_TO_BYTES(vendor, unsigned char, bfloat16raw_to_fp8, __hip_bfloat16_raw, to_byte,       \
                    __hip_bfloat16(value))                                                        \
  __GANTRY_TO_BYTES(vendor, unsigned short, float2_to_fp8x2, float2, to_bytes, value)             \
  __GANTRY_TO_BYTES(vendor, unsigned short, double2_to_fp8x2, double2, to_bytes,                  \
                    gantry::language::before_narrowing(value))                                    \
  __GANTRY_TO_BYTES(vendor, unsigned short, halfraw2_to_fp8x2, __half2_raw, to_bytes,             \
                    __half22float2(value))                                                        \
  __GANTRY_TO_BYTES(vendor, unsigned short, bfloat16raw2_to_fp8x2, __hip_bfloat162_raw, to_bytes, \
                    __bfloat1622float2(value))                                                    \
  __GANTRY_HOST_DEVICE __half_raw vendor##_cvt_fp8_to_halfraw(                                    \
      unsigned char code, vendor##_fp8_interpretation_t format) {                                 \
    return __half(gantry::language::from_byte(code, format));                                     \
  }                                                                                               \
  __GANTRY_HOST_DEVICE __half2_raw vendor##_cvt_fp8x2_to_halfraw2(                                \
      unsigned short codes, vendor##_fp8_interpretation_t format) {                               \
    return __float22half2_rn(gantry::language::from_bytes(codes, format));                        \
  }
