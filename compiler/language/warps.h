// What the lanes of a warp do together: CUDA's forms, with a mask of lanes, and HIP's, without.
#pragma once

namespace gantry::language {

enum class Shuffle { kIndex, kUp, kDown, kXor };

#ifdef __GANTRY_NVPTX__
// A lane that is named but does not come would hang the rest. Unlike the built-in, this assembly is
// merged with its repetitions in one basic block, so a run of shuffles checks for divergence once.
__GANTRY_INLINE LaneMask lanes_here() {
  LaneMask lanes;
  asm("activemask.b32 %0;" : "=r"(lanes));
  return lanes;
}

__GANTRY_INLINE unsigned shuffle_word(Shuffle kind, LaneMask lanes, unsigned word, unsigned operand,
                                      unsigned width) {
  // The instruction takes the bits of a lane's number that choose its group, and a limit within it.
  const unsigned group = (warpSize - width) << 8;
  const unsigned up_to_last = group | (warpSize - 1);
  switch (kind) {
    case Shuffle::kIndex:
      return __nvvm_shfl_sync_idx_i32(lanes, word, operand, up_to_last);
    case Shuffle::kUp:
      return __nvvm_shfl_sync_up_i32(lanes, word, operand, group);
    case Shuffle::kDown:
      return __nvvm_shfl_sync_down_i32(lanes, word, operand, up_to_last);
    case Shuffle::kXor:
      return __nvvm_shfl_sync_bfly_i32(lanes, word, operand, up_to_last);
  }
}
#else
__GANTRY_INLINE LaneMask lanes_here() {
  return active_lanes();
}

// A lane whose source is out of reach of its group of `width` lanes keeps its own value.
__GANTRY_INLINE unsigned source_lane(Shuffle kind, unsigned operand, unsigned width) {
  const unsigned own = lane();
  const unsigned in_group = min(width, warpSize) - 1;
  switch (kind) {
    case Shuffle::kIndex:
      return (own & ~in_group) | (operand & in_group);
    case Shuffle::kUp:
      return operand <= (own & in_group) ? own - operand : own;
    case Shuffle::kDown:
      return operand <= (~own & in_group) ? own + operand : own;
    case Shuffle::kXor:
      return (own ^ operand) <= (own | in_group) ? own ^ operand : own;
  }
}

__GANTRY_INLINE unsigned shuffle_word(Shuffle kind, LaneMask lanes, unsigned word, unsigned operand,
                                      unsigned width) {
  return read_lane(lanes, word, source_lane(kind, operand, width));
}
#endif

template <class T>
__GANTRY_INLINE T shuffle(Shuffle kind, LaneMask lanes, T value, unsigned operand, unsigned width) {
  unsigned words[(sizeof value + sizeof(unsigned) - 1) / sizeof(unsigned)] = {};
  __builtin_memcpy(words, &value, sizeof value);
#pragma unroll
  for (unsigned& word : words) {
    word = shuffle_word(kind, lanes, word, operand, width);
  }
  __builtin_memcpy(&value, words, sizeof value);
  return value;
}

// CUDA's word for a whole warp means that on a wider one too.
__GANTRY_INLINE LaneMask named_lanes(unsigned long long mask) {
  return mask == 0xffffffff ? ~LaneMask{0} : mask;
}

template <class T>
__GANTRY_INLINE LaneMask lanes_that_match(LaneMask lanes, T value) {
  static_assert(sizeof value <= sizeof(long long), "only numbers can be matched");
  unsigned long long bits = 0;
  __builtin_memcpy(&bits, &value, sizeof value);
#ifdef __GANTRY_NVPTX__
  return sizeof value <= sizeof(int) ? __nvvm_match_any_sync_i32(lanes, bits)
                                     : __nvvm_match_any_sync_i64(lanes, bits);
#else
  LaneMask own = 0;
  for (LaneMask rest = ballot(lanes, true); rest != 0;) {
    const bool matches =
        bits == shuffle(Shuffle::kIndex, lanes, bits, __builtin_ctzg(rest), warpSize);
    const LaneMask group = ballot(lanes, matches);
    own = matches ? group : own;
    rest &= ~group;
  }
  return own;
#endif
}

#ifdef __GANTRY_NVPTX__
__GANTRY_INLINE bool any_lane(LaneMask lanes, bool vote) {
  return __nvvm_vote_any_sync(lanes, vote);
}
#else
__GANTRY_INLINE bool any_lane(LaneMask lanes, bool vote) {
  return ballot(lanes, vote) != 0;
}
#endif

}  // namespace gantry::language

#define __GANTRY_NAMED_LANES gantry::language::named_lanes(mask)
#define __GANTRY_LANES_HERE gantry::language::lanes_here()

__GANTRY_INTRINSIC(unsigned, __lane_id, (), gantry::language::lane())
__GANTRY_INTRINSIC(gantry::language::LaneMask, __activemask, (), gantry::language::active_lanes())
__GANTRY_INTRINSIC(void, __syncwarp, (unsigned long long mask = ~0ULL),
                   gantry::language::sync_lanes(__GANTRY_NAMED_LANES))

__GANTRY_INTRINSIC(gantry::language::LaneMask, __ballot_sync,
                   (unsigned long long mask, int predicate),
                   gantry::language::ballot(__GANTRY_NAMED_LANES, predicate))
__GANTRY_INTRINSIC(int, __any_sync, (unsigned long long mask, int predicate),
                   gantry::language::any_lane(__GANTRY_NAMED_LANES, predicate))
__GANTRY_INTRINSIC(int, __all_sync, (unsigned long long mask, int predicate),
                   !__any_sync(mask, !predicate))

__GANTRY_INTRINSIC(unsigned long long, __ballot, (int predicate),
                   gantry::language::ballot(__GANTRY_LANES_HERE, predicate))
__GANTRY_INTRINSIC(int, __any, (int predicate),
                   gantry::language::any_lane(__GANTRY_LANES_HERE, predicate))
__GANTRY_INTRINSIC(int, __all, (int predicate), !__any(!predicate))

template <class T>
__GANTRY_INLINE gantry::language::LaneMask __match_any_sync(unsigned long long mask, T value) {
  return gantry::language::lanes_that_match(__GANTRY_NAMED_LANES, value);
}

template <class T>
__GANTRY_INLINE unsigned long long __match_any(T value) {
  return gantry::language::lanes_that_match(__GANTRY_LANES_HERE, value);
}

template <class T>
__GANTRY_INLINE gantry::language::LaneMask __match_all_sync(unsigned long long mask, T value,
                                                            int* all_match) {
  *all_match = __match_any_sync(mask, value) == __ballot_sync(mask, true);
  return *all_match ? mask : 0;
}

#define __GANTRY_SHUFFLE(name, kind)                                                               \
  template <class T>                                                                               \
  __GANTRY_INLINE T name##_sync(unsigned long long mask, T value, unsigned operand,                \
                                int width = warpSize) {                                            \
    return gantry::language::shuffle(gantry::language::Shuffle::kind, __GANTRY_NAMED_LANES, value, \
                                     operand, width);                                              \
  }                                                                                                \
  template <class T>                                                                               \
  __GANTRY_INLINE T name(T value, unsigned operand, int width = warpSize) {                        \
    return gantry::language::shuffle(gantry::language::Shuffle::kind, __GANTRY_LANES_HERE, value,  \
                                     operand, width);                                              \
  }

__GANTRY_SHUFFLE(__shfl, kIndex)
__GANTRY_SHUFFLE(__shfl_up, kUp)
__GANTRY_SHUFFLE(__shfl_down, kDown)
__GANTRY_SHUFFLE(__shfl_xor, kXor)
