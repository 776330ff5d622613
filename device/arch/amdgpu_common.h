// The primitives for AMD GPUs that the device runtime and the kernel language have in common.
//
// Each includes this inside its own namespace, having defined LaneMask and __GANTRY_INLINE. Like
// the rest of the language, it is valid C++11 and includes nothing.
#pragma once

#define __GANTRY_REGISTER(name, reg)                                                              \
  __GANTRY_INLINE unsigned name(int axis) {                                                       \
    return axis == 0 ? __builtin_amdgcn_##reg##_x()                                               \
                     : (axis == 1 ? __builtin_amdgcn_##reg##_y() : __builtin_amdgcn_##reg##_z()); \
  }

__GANTRY_REGISTER(thread_in_block, workitem_id)
__GANTRY_REGISTER(block_in_grid, workgroup_id)

// How the hidden kernel arguments begin, in code objects 5 and 6.
struct HiddenArguments {
  unsigned blocks[3];
  unsigned short threads[3];
};

static __GANTRY_INLINE const HiddenArguments& hidden_arguments() {
  return *(const HiddenArguments*)__builtin_amdgcn_implicitarg_ptr();
}

__GANTRY_INLINE unsigned block_threads(int axis) {
  return hidden_arguments().threads[axis];
}

__GANTRY_INLINE unsigned grid_blocks(int axis) {
  return hidden_arguments().blocks[axis];
}

static __GANTRY_INLINE unsigned lane() {
  return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

__GANTRY_INLINE LaneMask active_lanes() {
  return __builtin_amdgcn_read_exec();
}

static __GANTRY_INLINE LaneMask ballot_of_active_lanes(bool vote) {
  constexpr int kNotEqual = 33;
  return __builtin_amdgcn_uicmp(vote ? 1 : 0, 0, kNotEqual);
}

static __GANTRY_INLINE unsigned read_lane(LaneMask /*lanes*/, unsigned value, unsigned source) {
  return __builtin_amdgcn_ds_bpermute(source * sizeof value, value);
}

__GANTRY_INLINE void block_barrier() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
