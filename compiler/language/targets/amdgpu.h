// The primitives for AMD GPUs. The device runtime supplies printf, malloc and __assert_fail, and is
// linked only into a module that calls one of them.
#pragma once

#if defined(__GFX8__) || defined(__GFX9__)
constexpr int warpSize = 64;
#else
constexpr int warpSize = 32;
#endif

// The further arguments are hints about NVIDIA's multiprocessors.
#define __launch_bounds__(threads, ...) __attribute__((amdgpu_flat_work_group_size(1, threads)))

extern "C" __device__
    __attribute__((noreturn)) void __assert_fail(const char* condition, const char* file,
                                                 unsigned line, const char* function) noexcept;

__GANTRY_INLINE void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

namespace gantry::language {

using LaneMask = unsigned long long;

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

__GANTRY_INLINE const HiddenArguments& hidden_arguments() {
  return *(const HiddenArguments*)__builtin_amdgcn_implicitarg_ptr();
}

__GANTRY_INLINE unsigned block_threads(int axis) {
  return hidden_arguments().threads[axis];
}

__GANTRY_INLINE unsigned grid_blocks(int axis) {
  return hidden_arguments().blocks[axis];
}

__GANTRY_INLINE unsigned lane() {
  return __builtin_amdgcn_mbcnt_hi(~0U, __builtin_amdgcn_mbcnt_lo(~0U, 0));
}

// Lanes run in lockstep, so those that take part are those that are active.
__GANTRY_INLINE LaneMask ballot(LaneMask /*lanes*/, bool vote) {
  constexpr int kNotEqual = 33;
  return __builtin_amdgcn_uicmp(vote ? 1 : 0, 0, kNotEqual);
}

__GANTRY_INLINE LaneMask active_lanes() {
  return __builtin_amdgcn_read_exec();
}

__GANTRY_INLINE void sync_lanes(LaneMask /*lanes*/) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "wavefront");
  __builtin_amdgcn_wave_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "wavefront");
}

__GANTRY_INLINE unsigned read_lane(LaneMask /*lanes*/, unsigned value, unsigned source) {
  return __builtin_amdgcn_ds_bpermute(source * sizeof value, value);
}

}  // namespace gantry::language
