// Groups of threads within a block. A grid can be measured, but has no sync().
#pragma once

namespace cooperative_groups {

// Either the whole block, or some lanes of the caller's warp.
class thread_group {
 public:
  __GANTRY_INLINE unsigned size() const { return is_block() ? block_size() : __popcll(lanes_); }
  __GANTRY_INLINE unsigned num_threads() const { return size(); }
  __GANTRY_INLINE unsigned thread_rank() const {
    return is_block() ? rank_in_block() : rank_among(lanes_);
  }

  __GANTRY_INLINE void sync() const {
    if (is_block()) {
      __syncthreads();
    } else {
      gantry::language::sync_lanes(lanes_);
    }
  }

  // The size is a power of two, and no more than a warp's.
  friend __GANTRY_INLINE thread_group tiled_partition(const thread_group& parent, unsigned size) {
    if (size > warpSize || __popc(size) != 1) {
      __trap();
    }
    return thread_group(parent.is_block() ? tile_lanes(size) : parent.lanes_of_part(size));
  }

 protected:
  using LaneMask = gantry::language::LaneMask;
  static constexpr LaneMask kWholeBlock = 0;

  __GANTRY_INLINE explicit thread_group(LaneMask lanes) : lanes_(lanes) {}

  static __GANTRY_INLINE unsigned block_size() { return blockDim.x * blockDim.y * blockDim.z; }

  static __GANTRY_INLINE unsigned rank_in_block() {
    return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x;
  }

  static __GANTRY_INLINE unsigned rank_among(LaneMask lanes) {
    return __popcll(lanes & ((LaneMask{1} << __lane_id()) - 1));
  }

  static __GANTRY_INLINE LaneMask tile_lanes(unsigned size) {
    const LaneMask first_tile = ~LaneMask{0} >> (8 * sizeof(LaneMask) - size);
    return size == warpSize ? first_tile : first_tile << (__lane_id() & -size);
  }

  // Those whose rank is at least the given one.
  __GANTRY_INLINE LaneMask lanes_from(unsigned rank) const {
    LaneMask rest = lanes_;
    for (; rank != 0 && rest != 0; --rank) {
      rest &= rest - 1;
    }
    return rest;
  }

  LaneMask lanes_;

 private:
  __GANTRY_INLINE bool is_block() const { return lanes_ == kWholeBlock; }

  __GANTRY_INLINE LaneMask lanes_of_part(unsigned size) const {
    const unsigned first = thread_rank() & -size;
    return lanes_from(first) & ~lanes_from(first + size);
  }
};

__GANTRY_INLINE thread_group tiled_partition(const thread_group& parent, unsigned size);

class thread_block : public thread_group {
 public:
  __GANTRY_INLINE thread_block() : thread_group(kWholeBlock) {}

  static __GANTRY_INLINE unsigned size() { return block_size(); }
  static __GANTRY_INLINE unsigned num_threads() { return block_size(); }
  static __GANTRY_INLINE unsigned thread_rank() { return rank_in_block(); }
  static __GANTRY_INLINE dim3 group_index() { return blockIdx; }
  static __GANTRY_INLINE dim3 thread_index() { return threadIdx; }
  static __GANTRY_INLINE dim3 group_dim() { return blockDim; }
  static __GANTRY_INLINE dim3 dim_threads() { return blockDim; }
  static __GANTRY_INLINE void sync() { __syncthreads(); }
};

// What tiles and coalesced groups have in common.
class __lane_group : public thread_group {
 public:
  __GANTRY_INLINE unsigned meta_group_rank() const { return index_; }
  __GANTRY_INLINE unsigned meta_group_size() const { return count_; }
  __GANTRY_INLINE void sync() const { gantry::language::sync_lanes(lanes_); }
  __GANTRY_INLINE int any(int predicate) const { return __votes(predicate) != 0; }
  __GANTRY_INLINE int all(int predicate) const { return !any(!predicate); }

  // With a bit for each lane of the warp, where ballot() has one for each rank.
  __GANTRY_INLINE LaneMask __votes(bool vote) const {
    return gantry::language::ballot(lanes_, vote) & lanes_;
  }

 protected:
  using Shuffle = gantry::language::Shuffle;

  __GANTRY_INLINE __lane_group(LaneMask lanes, unsigned index, unsigned count)
      : thread_group(lanes), index_(index), count_(count) {}

  unsigned index_, count_;
};

template <unsigned kSize, class Parent = void>
class thread_block_tile : public __lane_group {
  static_assert(kSize != 0 && (kSize & (kSize - 1)) == 0, "a tile's size must be a power of two");
#ifndef __GANTRY_HOST_PASS
  static_assert(kSize <= warpSize, "a tile cannot be larger than this device's warp");
#endif

 public:
  __GANTRY_INLINE thread_block_tile(unsigned index, unsigned count)
      : __lane_group(tile_lanes(kSize), index, count) {}

  template <class OtherParent>
  __GANTRY_INLINE thread_block_tile(const thread_block_tile<kSize, OtherParent>& other)
      : thread_block_tile(other.meta_group_rank(), other.meta_group_size()) {}

  static __GANTRY_INLINE constexpr unsigned size() { return kSize; }
  static __GANTRY_INLINE constexpr unsigned num_threads() { return kSize; }
  static __GANTRY_INLINE unsigned thread_rank() { return __lane_id() % kSize; }

  template <class Value>
  __GANTRY_INLINE Value shfl(Value value, unsigned rank) const {
    return shuffle(Shuffle::kIndex, value, rank);
  }

  template <class Value>
  __GANTRY_INLINE Value shfl_up(Value value, unsigned distance) const {
    return shuffle(Shuffle::kUp, value, distance);
  }

  template <class Value>
  __GANTRY_INLINE Value shfl_down(Value value, unsigned distance) const {
    return shuffle(Shuffle::kDown, value, distance);
  }

  template <class Value>
  __GANTRY_INLINE Value shfl_xor(Value value, unsigned bits) const {
    return shuffle(Shuffle::kXor, value, bits);
  }

  __GANTRY_INLINE LaneMask ballot(int predicate) const { return by_rank(__votes(predicate)); }

  template <class Value>
  __GANTRY_INLINE LaneMask match_any(Value value) const {
    return by_rank(gantry::language::lanes_that_match(tile_lanes(kSize), value) & lanes_);
  }

 private:
  static __GANTRY_INLINE LaneMask by_rank(LaneMask lanes) {
    return lanes >> (__lane_id() & -kSize);
  }

  template <class Value>
  static __GANTRY_INLINE Value shuffle(Shuffle kind, Value value, unsigned operand) {
    return gantry::language::shuffle(kind, tile_lanes(kSize), value, operand, kSize);
  }
};

class coalesced_group : public __lane_group {
 public:
  __GANTRY_INLINE explicit coalesced_group(LaneMask lanes, unsigned index = 0, unsigned count = 1)
      : __lane_group(lanes, index, count) {}

  __GANTRY_INLINE unsigned size() const { return __popcll(lanes_); }
  __GANTRY_INLINE unsigned thread_rank() const { return rank_among(lanes_); }

  template <class Value>
  __GANTRY_INLINE Value shfl(Value value, unsigned rank) const {
    const unsigned source = __ffsll(lanes_from(rank % size())) - 1;
    return gantry::language::shuffle(Shuffle::kIndex, lanes_, value, source, warpSize);
  }

  template <class Value>
  __GANTRY_INLINE Value shfl_up(Value value, unsigned distance) const {
    return shfl(value, thread_rank() - (distance <= thread_rank() ? distance : 0));
  }

  template <class Value>
  __GANTRY_INLINE Value shfl_down(Value value, unsigned distance) const {
    return shfl(value, thread_rank() + (distance < size() - thread_rank() ? distance : 0));
  }

  __GANTRY_INLINE LaneMask ballot(int predicate) const {
    LaneMask ranks = 0;
    for (LaneMask votes = __votes(predicate); votes != 0; votes &= votes - 1) {
      ranks |= LaneMask{1} << __popcll(lanes_ & ((votes & -votes) - 1));
    }
    return ranks;
  }
};

class grid_group {
 public:
  static __GANTRY_INLINE dim3 dim_blocks() { return gridDim; }
  static __GANTRY_INLINE dim3 group_dim() { return gridDim; }
  static __GANTRY_INLINE dim3 block_index() { return blockIdx; }
  static __GANTRY_INLINE size_t num_blocks() { return size_t{gridDim.x} * gridDim.y * gridDim.z; }
  static __GANTRY_INLINE size_t block_rank() {
    return (size_t{blockIdx.z} * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x;
  }
  static __GANTRY_INLINE size_t size() { return num_blocks() * thread_block::size(); }
  static __GANTRY_INLINE size_t num_threads() { return size(); }
  static __GANTRY_INLINE size_t thread_rank() {
    return block_rank() * thread_block::size() + thread_block::thread_rank();
  }
};

__GANTRY_INLINE thread_block this_thread_block() {
  return {};
}

__GANTRY_INLINE grid_group this_grid() {
  return {};
}

__GANTRY_INLINE thread_block_tile<1> this_thread() {
  return {0, 1};
}

__GANTRY_INLINE coalesced_group coalesced_threads() {
  return coalesced_group(__activemask());
}

template <unsigned kSize>
__GANTRY_INLINE thread_block_tile<kSize, thread_block> tiled_partition(const thread_block& block) {
  return {block.thread_rank() / kSize, (block.size() + kSize - 1) / kSize};
}

template <unsigned kSize, unsigned kParentSize, class Grandparent>
__GANTRY_INLINE thread_block_tile<kSize, thread_block_tile<kParentSize, Grandparent>>
tiled_partition(const thread_block_tile<kParentSize, Grandparent>& parent) {
  static_assert(kSize <= kParentSize, "a tile cannot be larger than its parent");
  return {parent.thread_rank() / kSize, kParentSize / kSize};
}

__GANTRY_INLINE coalesced_group binary_partition(const __lane_group& parent, bool side) {
  const auto chosen = parent.__votes(side);
  const auto others = parent.__votes(!side);
  return coalesced_group(side ? chosen : others, side, 2);
}

template <class Group>
__GANTRY_INLINE void sync(const Group& group) {
  group.sync();
}

template <class Group>
__GANTRY_INLINE auto thread_rank(const Group& group) -> decltype(group.thread_rank()) {
  return group.thread_rank();
}

template <class Group>
__GANTRY_INLINE auto group_size(const Group& group) -> decltype(group.size()) {
  return group.size();
}

}  // namespace cooperative_groups

#include "group_algorithms.h"
