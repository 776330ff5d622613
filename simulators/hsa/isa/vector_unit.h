// Turns a lambda on one lane's values into a vector instruction.
//
// The lambda's parameter types say how the sources are read, and its result type how the
// destination is written. `bool` stands for a lane's bit in a mask. Only the loop over the lanes is
// instantiated for each instruction; operands and modifiers are handled once, in run_vector.
#pragma once

#include "simulators/hsa/isa/arithmetic.h"
#include "simulators/hsa/isa/wave.h"

namespace gantry::sim::hsa {

// Parameters that are not operands. They come last.
struct LaneIndex {
  u32 value;
};
struct Variant {
  u32 value;
};

using LaneBits = std::array<uint8_t, kLanes>;

struct LaneInputs {
  std::array<const u32*, 3> low;
  std::array<const u32*, 3> high;
  const uint8_t* bits;
  u32 variant;
};

struct LaneOutputs {
  Row low;
  Row high;
  alignas(64) LaneBits bits;
};

void run_vector(Wave& wave, const Instruction& instruction);
void run_dual(Wave& wave, const Instruction& instruction);

// Whether this processor can run the loops that are compiled for wide vectors.
bool has_wide_vectors();

namespace lane_loop {

template <class T>
[[gnu::always_inline]] inline T read(const LaneInputs& in, size_t source, unsigned lane) {
  if constexpr (std::is_same_v<T, LaneIndex>) {
    return {lane};
  } else if constexpr (std::is_same_v<T, Variant>) {
    return {in.variant};
  } else if constexpr (std::is_same_v<T, bool>) {
    return in.bits[lane] != 0;
  } else if constexpr (sizeof(T) == 8) {
    return from_bits<T>(in.low[source][lane] | u64{in.high[source][lane]} << 32);
  } else {
    return from_bits<T>(in.low[source][lane]);
  }
}

template <class T>
[[gnu::always_inline]] inline void write(LaneOutputs& out, unsigned lane, T result) {
  if constexpr (kIsFlagged<T>) {
    write(out, lane, result.value);
    write(out, lane, result.flag);
  } else if constexpr (std::is_same_v<T, bool>) {
    out.bits[lane] = result;
  } else {
    out.low[lane] = static_cast<u32>(to_bits(result));
    if constexpr (sizeof(T) == 8) {
      out.high[lane] = to_bits(result) >> 32;
    }
  }
}

template <class Compute, size_t I>
using Parameter = typename Signature<Compute>::template Parameter<I>;

template <class Compute, size_t... I>
[[gnu::flatten]] void some_lanes(const LaneInputs& in, LaneOutputs& out, LaneMask lanes) {
  for_each_lane(lanes, [&](unsigned lane) {
    write(out, lane, Compute{}(read<Parameter<Compute, I>>(in, I, lane)...));
  });
}

template <class Compute, size_t... I>
[[gnu::flatten, gnu::target("avx2,fma,f16c,bmi,bmi2,popcnt")]] void all_lanes(
    const LaneInputs& inputs, LaneOutputs& __restrict out, LaneMask lanes) {
  const LaneInputs in = inputs;
  // At -O2, GCC vectorizes a loop reliably only if its bounds are constants.
  for (unsigned lane = 0; lane < kHalfLanes; ++lane) {
    write(out, lane, Compute{}(read<Parameter<Compute, I>>(in, I, lane)...));
  }
  if (lanes > kLowLanes) {
    for (unsigned lane = kHalfLanes; lane < kLanes; ++lane) {
      write(out, lane, Compute{}(read<Parameter<Compute, I>>(in, I, lane)...));
    }
  }
}

template <class Compute, bool kVectorized, size_t... I>
Opcode make_opcode(std::index_sequence<I...> /*indices*/) {
  using Result = typename Signature<Compute>::Result;
  // A parameter that is no operand may follow three that are.
  constexpr std::array<Type, 4> kTypes{kTypeOf<Parameter<Compute, I>>...};
  static_assert(kTypes[3] == Type::kNone);
  Opcode opcode{.run = run_vector,
                .traits = kIsFlagged<Result> ? kHasCarryOut : kPlain,
                .result = kTypeOf<Result>,
                .sources = {kTypes[0], kTypes[1], kTypes[2]},
                .some_lanes = some_lanes<Compute, I...>};
  if constexpr (kVectorized) {
    opcode.all_lanes = has_wide_vectors() ? all_lanes<Compute, I...> : nullptr;
  }
  return opcode;
}

}  // namespace lane_loop

// An instruction that is common, and simple enough for the compiler to vectorize.
template <class Compute>
Opcode fast(Compute /*compute*/) {
  return lane_loop::make_opcode<Compute, true>(typename Signature<Compute>::Indices{});
}

// Any other instruction.
template <class Compute>
Opcode each(Compute /*compute*/) {
  return lane_loop::make_opcode<Compute, false>(typename Signature<Compute>::Indices{});
}

}  // namespace gantry::sim::hsa
