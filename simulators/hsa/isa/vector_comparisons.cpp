// Comparisons, which write a bit for each lane.
#include <fmt/core.h>

#include <span>

#include "simulators/hsa/isa/vector_unit.h"

namespace gantry::sim::hsa {
namespace {

// Indexed by the set of relations for which each holds.
constexpr std::array kIntegerConditions{"f", "lt", "eq", "le", "gt", "ne", "ge", "t"};
constexpr std::array kRealConditions{"f", "lt",  "eq",  "le",  "gt",  "lg",  "ge",  "o",
                                     "u", "nge", "nlg", "ngt", "nle", "neq", "nlt", "tru"};

// The bit that stands for `value` in the mask of v_cmp_class: the two NaNs, then from negative
// infinity through the zeros to positive infinity.
template <class T>
unsigned class_of(T value) {
  constexpr unsigned kMantissaBits = sizeof(T) == 2 ? 10 : (sizeof(T) == 4 ? 23 : 52);
  constexpr u64 kSign = u64{1} << (kBitsIn<T> - 1);
  constexpr u64 kLeastNormal = u64{1} << kMantissaBits;
  constexpr u64 kInfinity = kSign - kLeastNormal;
  u64 magnitude = to_bits(value) & ~kSign;
  if (magnitude > kInfinity) {
    return magnitude >> (kMantissaBits - 1) & 1;
  }
  unsigned rank = unsigned{magnitude != 0} + unsigned{magnitude >= kLeastNormal} +
                  unsigned{magnitude == kInfinity};
  return (to_bits(value) & kSign) != 0 ? 5 - rank : 6 + rank;
}

void add_both_forms(OpcodeTable& t, std::string_view condition, std::string_view type,
                    const Opcode& opcode, u32 variant) {
  t.add(fmt::format("v_cmp_{}_{}", condition, type), opcode, kPlain, variant);
  t.add(fmt::format("v_cmpx_{}_{}", condition, type), opcode, kWritesExec, variant);
}

template <class T>
void add_type(OpcodeTable& t, std::string_view type) {
  Opcode compare =
      fast([](T a, T b, Variant relations) { return is_related(a, b, relations.value); });
  std::span<const char* const> conditions = kIntegerConditions;
  if constexpr (kIsReal<T>) {
    conditions = kRealConditions;
    add_both_forms(t, "class", type,
                   fast([](T a, u32 classes) { return (classes >> class_of(a) & 1) != 0; }), 0);
  }
  for (u32 relations = 0; relations < conditions.size(); ++relations) {
    add_both_forms(t, conditions[relations], type, compare, relations);
  }
}

}  // namespace

void add_vector_comparisons(OpcodeTable& t) {
  add_type<i16>(t, "i16");
  add_type<u16>(t, "u16");
  add_type<i32>(t, "i32");
  add_type<u32>(t, "u32");
  add_type<i64>(t, "i64");
  add_type<u64>(t, "u64");
  add_type<Half>(t, "f16");
  add_type<float>(t, "f32");
  add_type<double>(t, "f64");
}

}  // namespace gantry::sim::hsa
