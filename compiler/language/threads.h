// threadIdx and its kin, and what the threads of a block do together.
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

}  // namespace gantry::language

constexpr gantry::language::Coordinates<gantry::language::thread_in_block> threadIdx{};
constexpr gantry::language::Coordinates<gantry::language::block_in_grid> blockIdx{};
constexpr gantry::language::Coordinates<gantry::language::block_threads> blockDim{};
constexpr gantry::language::Coordinates<gantry::language::grid_blocks> gridDim{};

#define hipThreadIdx_x (threadIdx.x)
#define hipThreadIdx_y (threadIdx.y)
#define hipThreadIdx_z (threadIdx.z)
#define hipBlockIdx_x (blockIdx.x)
#define hipBlockIdx_y (blockIdx.y)
#define hipBlockIdx_z (blockIdx.z)
#define hipBlockDim_x (blockDim.x)
#define hipBlockDim_y (blockDim.y)
#define hipBlockDim_z (blockDim.z)
#define hipGridDim_x (gridDim.x)
#define hipGridDim_y (gridDim.y)
#define hipGridDim_z (gridDim.z)

#define HIP_DYNAMIC_SHARED(type, name) extern __shared__ type name[];

#ifdef __GANTRY_NVPTX__
__GANTRY_INTRINSIC(int, __syncthreads_count, (int predicate), __nvvm_bar0_popc(predicate))
__GANTRY_INTRINSIC(int, __syncthreads_or, (int predicate), __nvvm_bar0_or(predicate))
__GANTRY_INTRINSIC(int, __syncthreads_and, (int predicate), __nvvm_bar0_and(predicate))
#else
__GANTRY_REPLACEABLE __GANTRY_INLINE int __syncthreads_count(int predicate) {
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

__GANTRY_INTRINSIC(int, __syncthreads_or, (int predicate), __syncthreads_count(predicate) != 0)
__GANTRY_INTRINSIC(int, __syncthreads_and, (int predicate), __syncthreads_count(!predicate) == 0)
#endif
