// The primitives for NVIDIA GPUs that the device runtime and the kernel language have in common.
//
// Each includes this inside its own namespace, having defined LaneMask and __GANTRY_INLINE. Like
// the rest of the language, it is valid C++11 and includes nothing.
#pragma once

static __GANTRY_INLINE unsigned along(int axis, unsigned x, unsigned y, unsigned z) {
  return axis == 0 ? x : (axis == 1 ? y : z);
}

#define __GANTRY_REGISTER(name, reg)                                                       \
  __GANTRY_INLINE unsigned name(int axis) {                                                \
    return along(axis, __nvvm_read_ptx_sreg_##reg##_x(), __nvvm_read_ptx_sreg_##reg##_y(), \
                 __nvvm_read_ptx_sreg_##reg##_z());                                        \
  }

__GANTRY_REGISTER(thread_in_block, tid)
__GANTRY_REGISTER(block_threads, ntid)
__GANTRY_REGISTER(block_in_grid, ctaid)
__GANTRY_REGISTER(grid_blocks, nctaid)

__GANTRY_INLINE LaneMask active_lanes() {
  return __nvvm_activemask();
}

__GANTRY_INLINE void sync_lanes(LaneMask lanes) {
  __nvvm_bar_warp_sync(lanes);
}

__GANTRY_INLINE LaneMask ballot(LaneMask lanes, bool vote) {
  return __nvvm_vote_ballot_sync(lanes, vote);
}
