// What nvcc makes one instruction is one here too, with the same scope.
//
// NO-KERNEL: it only compiles.
// REQUIRES: compiler, cuda-toolkit
// RUN: %build/bin/gantry-rtc --offload-arch=compute_90 %s -o %t
// RUN: strings %t | FileCheck %s --implicit-check-not=.cas --implicit-check-not=fence.
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>

// CHECK-LABEL: .entry warps(
// CHECK: activemask
// CHECK-NOT: activemask
// CHECK: shfl.sync.up
// CHECK-NOT: activemask
// CHECK: shfl.sync.down
// CHECK: shfl.sync.bfly
// CHECK: bar.red.popc
extern "C" __global__ void warps(int* x) {
  *x = __syncthreads_count(__shfl_xor_sync(~0U, __shfl_down(__shfl_up(*x, 1), 2), 4));
}

// CHECK-LABEL: .entry atomics(
// CHECK: atom.global.add.f32
// CHECK: membar.gl
// CHECK: atom.global.add.f64
// CHECK: membar.cta
// CHECK: atom.global.inc.u32
// CHECK: atom.sys.max.u32
// CHECK: atom.add.noftz.f16
extern "C" __global__ void atomics(float* real, double* wide, unsigned* count, half* narrow) {
  atomicAdd(real, 1);
  __threadfence();
  atomicAdd(wide, 1);
  __threadfence_block();
  atomicInc(count, 9);
  atomicMax_system(count, 3);
  atomicAdd(narrow, 1);
}

// CHECK-LABEL: .entry arithmetic(
// CHECK-DAG: ld.global.nc.v2.b64
// CHECK-DAG: rsqrt.approx.f32
// CHECK-DAG: div.approx.f32
// CHECK-DAG: ex2.approx.f32
// CHECK-DAG: fma.rn.f16x2
// CHECK-DAG: add.bf16x2
extern "C" __global__ void arithmetic(float4* x, half2* halves, __hip_bfloat162* brains) {
  const float4 given = __ldg(x + 1);
  x->x = rsqrtf(given.x) + __fdividef(given.y, given.z) + __expf(given.w);
  halves[0] = __hfma2(halves[1], halves[2], halves[3]);
  brains[0] = brains[1] + brains[2];
}
