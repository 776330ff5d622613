// Reductions and scans over a tile or a coalesced group.
#pragma once

namespace cooperative_groups {

#define __GANTRY_GROUP_OPERATION(name, ...)                                          \
  template <class Value>                                                             \
  struct name {                                                                      \
    __GANTRY_INLINE Value operator()(Value a, Value b) const { return __VA_ARGS__; } \
  };

// Unlike their namesakes in `std`, `less` and `greater` give a value, not a truth.
__GANTRY_GROUP_OPERATION(plus, a + b)
__GANTRY_GROUP_OPERATION(less, b < a ? b : a)
__GANTRY_GROUP_OPERATION(greater, a < b ? b : a)
__GANTRY_GROUP_OPERATION(bit_and, a& b)
__GANTRY_GROUP_OPERATION(bit_or, a | b)
__GANTRY_GROUP_OPERATION(bit_xor, a ^ b)

template <class Group, class Value, class Operation = plus<Value>>
__GANTRY_INLINE Value inclusive_scan(const Group& group, Value value, Operation operation = {}) {
  for (unsigned distance = 1; distance < group.size(); distance *= 2) {
    const Value before = group.shfl_up(value, distance);
    if (distance <= group.thread_rank()) {
      value = operation(before, value);
    }
  }
  return value;
}

template <class Group, class Value, class Operation = plus<Value>>
__GANTRY_INLINE Value exclusive_scan(const Group& group, Value value, Operation operation = {}) {
  const Value before = group.shfl_up(inclusive_scan(group, value, operation), 1);
  return group.thread_rank() == 0 ? Value() : before;
}

template <unsigned kSize, class Parent, class Value, class Operation>
__GANTRY_INLINE Value reduce(const thread_block_tile<kSize, Parent>& tile, Value value,
                             Operation operation) {
#pragma unroll
  for (unsigned bit = kSize / 2; bit != 0; bit /= 2) {
    value = operation(value, tile.shfl_xor(value, bit));
  }
  return value;
}

template <class Value, class Operation>
__GANTRY_INLINE Value reduce(const coalesced_group& group, Value value, Operation operation) {
  return group.shfl(inclusive_scan(group, value, operation), group.size() - 1);
}

}  // namespace cooperative_groups
