// Atomic operations on global memory and LDS. They are the host's own atomics, so that they hold
// against other queues and against the program.
#include <fmt/core.h>

#include <atomic>

#include "simulators/hsa/isa/addressing.h"
#include "simulators/hsa/isa/arithmetic.h"
#include "simulators/hsa/isa/fault.h"

namespace gantry::sim::hsa {
namespace {

// An opcode's variant is a Family and some of these.
constexpr u32 kFamilyBits = 0xff;
constexpr u32 kReturns = 1 << 8;  // for LDS; the other families say so with a modifier
constexpr u32 kTwoValues = 1 << 9;
constexpr u32 kOnFloats = 1 << 10;
constexpr u32 kCrossesPcie = 1 << 11;

AtomicKind kind_of(u32 variant) {
  if ((variant & kOnFloats) != 0) {
    return AtomicKind::kFloat;
  }
  return (variant & kCrossesPcie) != 0 ? AtomicKind::kOfPcie : AtomicKind::kOtherInteger;
}

// The new value in memory, from the old one and the instruction's one or two values.
using Update = u64 (*)(u64 old, u64 first, u64 second);

template <class Bits>
Bits lane_value(const Wave& wave, unsigned index, unsigned lane) {
  u64 value = wave.vector[index][lane];
  if constexpr (sizeof(Bits) == 8) {
    value |= u64{wave.vector[index + 1][lane]} << 32;
  }
  return value;
}

template <class Bits>
Bits update_in_place(std::byte* place, Update update, Bits first, Bits second) {
  std::atomic_ref<Bits> cell(*reinterpret_cast<Bits*>(place));
  Bits old = cell.load();
  while (!cell.compare_exchange_weak(old, update(old, first, second))) {
  }
  return old;
}

template <class Bits>
void run_atomic(Wave& wave, const Instruction& instruction, Update update) {
  if (wave.exec() == 0) {
    return;
  }
  u32 variant = instruction.opcode->variant;
  auto family = static_cast<Family>(variant & kFamilyBits);
  bool returns = (variant & kReturns) != 0 || instruction.returns_old;
  bool two_operands = (variant & kTwoValues) != 0 && family == Family::kLds;
  MemoryOperands operands(instruction, family, returns, two_operands ? 2 : 1);
  LaneAddresses at;
  find_addresses(wave, family, operands, instruction.offset, at);
  if (at.scratch != 0) {
    throw Fault{Fault::Kind::kApertureViolation, "used an atomic instruction on private memory"};
  }
  unsigned first = operands.data[0].index;
  unsigned second = first;
  if ((variant & kTwoValues) != 0) {
    second = two_operands ? operands.data[1].index : first + sizeof(Bits) / 4;
  }
  for_each_lane(at.global | at.lds, [&](unsigned lane) {
    u64 address = at.of(lane);
    if (address % sizeof(Bits) != 0) {
      throw Fault{
          Fault::Kind::kApertureViolation,
          fmt::format("used an atomic instruction on the unaligned address {:#x}", address)};
    }
    std::byte* place = (at.lds >> lane & 1) != 0
                           ? wave.lds_at(address, sizeof(Bits))
                           : wave.memory->locate_for_atomic(address, sizeof(Bits));
    if ((at.global >> lane & 1) != 0) {
      wave.memory->check_atomic(address, kind_of(variant));
    }
    u64 old = update_in_place(place, update, lane_value<Bits>(wave, first, lane),
                              lane_value<Bits>(wave, second, lane));
    for (unsigned part = 0; returns && part < sizeof(Bits) / 4; ++part) {
      wave.vector[operands.result->index + part][lane] = old >> (part * 32);
    }
  });
  // The wave may be spinning on a lock, and other waves get a chance to come between its steps.
  wave.state = Wave::State::kYielded;
}

struct Atomic {
  Handler run;
  u32 variant;
};

template <class Compute>
Atomic atomic(Compute /*compute*/) {
  using T = typename Signature<Compute>::template Parameter<0>;
  constexpr bool kTakesTwo = Signature<Compute>::Indices::size() == 3;
  Handler run = [](Wave& wave, const Instruction& instruction) {
    run_atomic<BitsOf<T>>(
        wave, instruction, [](u64 old, u64 first, [[maybe_unused]] u64 second) -> u64 {
          if constexpr (kTakesTwo) {
            return to_bits<T>(
                Compute{}(from_bits<T>(old), from_bits<T>(first), from_bits<T>(second)));
          } else {
            return to_bits<T>(Compute{}(from_bits<T>(old), from_bits<T>(first)));
          }
        });
  };
  return {run, (kTakesTwo ? kTwoValues : 0) | (std::is_floating_point_v<T> ? kOnFloats : 0)};
}

Atomic of_pcie(Atomic op) {
  return {op.run, op.variant | kCrossesPcie};
}

// Adds FAMILY_atomic_ENDING, and ds_LDS_STEM_TYPE with its _rtn twin. An empty name adds nothing.
void add(OpcodeTable& t, std::string_view ending, std::string_view lds_stem,
         std::string_view lds_type, Atomic op) {
  for (auto [family, prefix] : kVectorMemoryFamilies) {
    if (!ending.empty() && family != Family::kScratch) {
      t.add(fmt::format("{}_atomic_{}", prefix, ending), op.run, kPlain,
            op.variant | static_cast<u32>(family));
    }
  }
  if (!lds_stem.empty()) {
    u32 variant = op.variant | static_cast<u32>(Family::kLds);
    t.add(fmt::format("ds_{}_{}", lds_stem, lds_type), op.run, kPlain, variant);
    t.add(fmt::format("ds_{}_rtn_{}", lds_stem, lds_type), op.run, kPlain, variant | kReturns);
  }
}

template <class T>
void add_integer(OpcodeTable& t) {
  using Signed = std::make_signed_t<T>;
  auto both = [&](std::string_view stem, std::string_view lds_stem, char letter, Atomic op) {
    std::string type = fmt::format("{}{}", letter, kBitsIn<T>);
    add(t, "", lds_stem, type, op);
    if (!stem.empty()) {
      add(t, fmt::format("{}{}", stem, sizeof(T) == 8 ? "_x2" : ""), "", "", op);
      // gfx11 ends the name with the type, and so has `min` for both `umin` and `smin`.
      bool has_sign = stem.ends_with("min") || stem.ends_with("max");
      add(t, fmt::format("{}_{}", stem.substr(has_sign ? 1 : 0), type), "", "", op);
    }
  };
  Atomic swap = of_pcie(atomic([](T /*old*/, T value) { return value; }));
  both("swap", "wrxchg", 'b', swap);
  both("", "storexchg", 'b', swap);
  both("add", "add", 'u', of_pcie(atomic([](T old, T value) { return old + value; })));
  both("csub", "", 'u', atomic([](T old, T value) { return old < value ? 0 : old - value; }));
  both("sub", "sub", 'u', atomic([](T old, T value) { return old - value; }));
  both("", "rsub", 'u', atomic([](T old, T value) { return value - old; }));
  both("umin", "min", 'u', atomic([](T old, T value) { return std::min(old, value); }));
  both("umax", "max", 'u', atomic([](T old, T value) { return std::max(old, value); }));
  both("smin", "min", 'i', atomic([](Signed old, Signed value) { return std::min(old, value); }));
  both("smax", "max", 'i', atomic([](Signed old, Signed value) { return std::max(old, value); }));
  both("and", "and", 'b', atomic([](T old, T value) { return old & value; }));
  both("or", "or", 'b', atomic([](T old, T value) { return old | value; }));
  both("xor", "xor", 'b', atomic([](T old, T value) { return old ^ value; }));
  both("", "mskor", 'b', atomic([](T old, T mask, T value) { return (old & ~mask) | value; }));
  both("inc", "inc", 'u', atomic([](T old, T most) { return old >= most ? 0 : old + 1; }));
  both("dec", "dec", 'u',
       atomic([](T old, T most) { return old == 0 || old > most ? most : old - 1; }));
  // The two take their values in opposite orders.
  both("cmpswap", "cmpstore", 'b',
       of_pcie(atomic([](T old, T value, T expected) { return old == expected ? value : old; })));
  both("", "cmpst", 'b',
       atomic([](T old, T expected, T value) { return old == expected ? value : old; }));
}

template <class T>
void add_real(OpcodeTable& t) {
  std::string type = fmt::format("f{}", kBitsIn<T>);
  add(t, "add_" + type, "add", type, atomic([](T old, T value) { return old + value; }));
  add(t, "min_" + type, "min", type, atomic([](T old, T value) { return minimum(old, value); }));
  add(t, "max_" + type, "max", type, atomic([](T old, T value) { return maximum(old, value); }));
  add(t, "cmpswap_" + type, "cmpstore", type,
      atomic([](T old, T value, T expected) { return old == expected ? value : old; }));
  add(t, "", "cmpst", type,
      atomic([](T old, T expected, T value) { return old == expected ? value : old; }));
}

u16 add_halves(u16 a, u16 b) {
  return to_bits<Half>(from_bits<Half>(a) + from_bits<Half>(b));
}

u16 add_brain_floats(u16 a, u16 b) {
  return to_brain_float(from_brain_float(a) + from_brain_float(b));
}

template <u16 (*kAdd)(u16, u16)>
Atomic packed_sum() {
  Atomic sum = atomic([](u32 old, u32 value) {
    return pack_halves(kAdd(old, value), kAdd(old >> 16, value >> 16));
  });
  return {sum.run, sum.variant | kOnFloats};
}

}  // namespace

void add_atomics(OpcodeTable& t) {
  add_integer<u32>(t);
  add_integer<u64>(t);
  add_real<float>(t);
  add_real<double>(t);
  add(t, "pk_add_f16", "pk_add", "f16", packed_sum<add_halves>());
  add(t, "pk_add_bf16", "pk_add", "bf16", packed_sum<add_brain_floats>());
}

}  // namespace gantry::sim::hsa
