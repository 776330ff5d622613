// threadIdx and its kin, and what the threads of a block or of a warp do together.
#pragma once

namespace gantry::language {

// An empty object, whose x, y and z are calls. They are not macros, so a program may reuse the
// names.
template <unsigned kRead(int)>
struct Coordinates {
  static __GANTRY_INLINE unsigned read_x() { return kRead(0); }
  static __GANTRY_INLINE unsigned read_y() { return kRead(1); }
  static __GANTRY_INLINE unsigned read_z() { return kRead(2); }
  __declspec(property(get = read_x)) unsigned x;
  __declspec(property(get = read_y)) unsigned y;
  __declspec(property(get = read_z)) unsigned z;

  __GANTRY_INLINE operator uint3() const { return {kRead(0), kRead(1), kRead(2)}; }
  __GANTRY_INLINE operator dim3() const { return {kRead(0), kRead(1), kRead(2)}; }
};

// A source outside the caller's group of `width` lanes gives the caller's own value.
template <class T>
__GANTRY_INLINE T shuffle(LaneMask lanes, T value, unsigned source, unsigned width) {
  source = (source ^ lane()) < width ? source : lane();
  unsigned words[(sizeof value + sizeof(unsigned) - 1) / sizeof(unsigned)] = {};
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned& word : words) {
    word = read_lane(lanes, word, source);
  }
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

}  // namespace gantry::language

constexpr gantry::language::Coordinates<gantry::language::thread_in_block> threadIdx{};
constexpr gantry::language::Coordinates<gantry::language::block_in_grid> blockIdx{};
constexpr gantry::language::Coordinates<gantry::language::block_threads> blockDim{};
constexpr gantry::language::Coordinates<gantry::language::grid_blocks> gridDim{};

__GANTRY_INLINE int __syncthreads_count(int predicate) {
  static __shared__ int count;
  count = 0;
  __syncthreads();
  if (predicate != 0) {
    atomicAdd_block(&count, 1);
  }
  __syncthreads();
  const int result = count;
  __syncthreads();
  return result;
}

__GANTRY_INLINE int __syncthreads_or(int predicate) {
  return __syncthreads_count(predicate) != 0;
}

__GANTRY_INLINE int __syncthreads_and(int predicate) {
  return __syncthreads_count(predicate == 0) == 0;
}

__GANTRY_INLINE void __syncwarp(unsigned long long lanes = ~0ULL) {
  gantry::language::sync_lanes(lanes);
}

__GANTRY_INLINE gantry::language::LaneMask __activemask() {
  return gantry::language::active_lanes();
}

__GANTRY_INLINE gantry::language::LaneMask __ballot_sync(unsigned long long lanes, int predicate) {
  return gantry::language::ballot(lanes, predicate != 0);
}

__GANTRY_INLINE int __any_sync(unsigned long long lanes, int predicate) {
  return __ballot_sync(lanes, predicate) != 0;
}

__GANTRY_INLINE int __all_sync(unsigned long long lanes, int predicate) {
  return __ballot_sync(lanes, predicate == 0) == 0;
}

// CUDA's form, with a mask, and HIP's, without.
#define __GANTRY_SHUFFLE(name, source)                                               \
  template <class T>                                                                 \
  __GANTRY_INLINE T name##_sync(unsigned long long lanes, T value, unsigned operand, \
                                int width = warpSize) {                              \
    const unsigned lane = gantry::language::lane();                                  \
    return gantry::language::shuffle(lanes, value, source, width);                   \
  }                                                                                  \
  template <class T>                                                                 \
  __GANTRY_INLINE T name(T value, unsigned operand, int width = warpSize) {          \
    return name##_sync(~0ULL, value, operand, width);                                \
  }

__GANTRY_SHUFFLE(__shfl, (lane & -width) | (operand & (width - 1)))
__GANTRY_SHUFFLE(__shfl_up, lane - operand)
__GANTRY_SHUFFLE(__shfl_down, lane + operand)
__GANTRY_SHUFFLE(__shfl_xor, lane ^ operand)
