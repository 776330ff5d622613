// HIP and OpenMP in one program, on the same devices and memory. Either driver links it.
//
// RUN: %hipcc -fopenmp -c %S/inputs/double_all.hip -o %t.o
// RUN: %kernels_cached %build/bin/gantry-c++ --offload-arch=%arch -I%S/../include \
// RUN:   -I%build/lib/gantry/hip/include %s %t.o -o %t
// RUN: %run %t
// RUN: %hipcc -fopenmp -fgpu-rdc %s %S/inputs/double_all.hip -o %t.hipcc && %run %t.hipcc
//
// RUN: env GANTRY_SUMMARY=1 LIBOMPTARGET_PROFILE=%t.json %run %t mapped_data shared_allocations \
// RUN:   2>&1 | FileCheck %s && FileCheck %s --check-prefix=TRACE < %t.json
// CHECK-DAG: double_each
// CHECK-DAG: mapped_data
// TRACE-DAG: double_each
// TRACE-DAG: mapped_data
// TRACE-DAG: gantry_stream_transfer
// TRACE-DAG: gantry_stream_fill

#include "hip_checks.h"

void double_all(int* values, int count, hipStream_t stream);
int runtime_asked_for_here();

static void mapped_data() {
  int values[4] = {1, 2, 3, 4};
  int copied[4];
#pragma omp target data map(values)
  {
#pragma omp target map(values)
    values[3] += 10;
    int* on_device = (int*)omp_get_mapped_ptr(values, 0);
    double_all(on_device, 4, nullptr);
    EXPECT_HIP(hipMemcpy(copied, on_device, sizeof copied, hipMemcpyDefault));
  }
  EXPECT_EQ(values[3], 28);
  EXPECT_EQ(copied[3], 28);
}

static void shared_allocations() {
  int count = 0;
  EXPECT_HIP(hipGetDeviceCount(&count));
  EXPECT_EQ(count, omp_get_num_devices());
  DeviceArray<int> hips(1);
  int* data = hips.data;
#pragma omp target is_device_ptr(data)
  *data += 21;
  int* openmps = (int*)omp_target_alloc(sizeof(int), 0);
  EXPECT_HIP(hipMemcpy(openmps, data, sizeof(int), hipMemcpyDeviceToDevice));
  double_all(openmps, 1, nullptr);
  EXPECT_HIP(hipDeviceSynchronize());
  EXPECT_EQ(omp_target_memcpy(data, openmps, sizeof(int), 0, 0, 0, 0), 0);
  EXPECT_EQ(hips.read()[0], 42);
  omp_target_free(openmps, 0);
}

static void interop_gives_a_stream() {
  int values[2] = {1, 2};
  omp_interop_t object = omp_interop_none;
#pragma omp target data map(values)
  {
#pragma omp target nowait depend(out : values) map(values)
    values[1] += 10;
#pragma omp interop init(prefer_type("sycl", "hip"), targetsync : object) \
    nowait depend(inout : values)
    EXPECT_EQ(omp_get_interop_int(object, omp_ipr_fr_id, nullptr), omp_ifr_hip);
    EXPECT(strcmp(omp_get_interop_str(object, omp_ipr_fr_name, nullptr), "hip") == 0);
    auto stream = (hipStream_t)omp_get_interop_ptr(object, omp_ipr_targetsync, nullptr);
    Gate gate;
    gate.hold(stream);
    double_all((int*)omp_get_mapped_ptr(values, 0), 2, stream);
#pragma omp interop use(object) nowait depend(inout : values)
#pragma omp target nowait depend(in : values) map(values)
    values[1] += 100;
    gate.is_open = true;
#pragma omp taskwait
    EXPECT_HIP_FAILS(hipStreamDestroy(stream), hipErrorInvalidHandle);
#pragma omp interop destroy(object)
    EXPECT_HIP_FAILS(hipStreamQuery(stream), hipErrorInvalidHandle);
  }
  EXPECT_EQ(values[1], 124);
}

static void preferences_count_in_order() {
  omp_interop_t plain = omp_interop_none, native = omp_interop_none;
#pragma omp interop init(targetsync : plain)
#pragma omp interop init(prefer_type("cuda", "level_zero", "hsa", "opencl", omp_ifr_hip), \
                             targetsync : native)
  const intptr_t own = omp_get_interop_int(plain, omp_ipr_fr_id, nullptr);
  EXPECT(own != omp_ifr_hip);
  EXPECT_EQ(omp_get_interop_int(native, omp_ipr_fr_id, nullptr),
            has_feature("host") ? omp_ifr_hip : own);
#pragma omp interop destroy(plain)
#pragma omp interop destroy(native)
  EXPECT_EQ(runtime_asked_for_here(), omp_ifr_hip);
}

int main(int argc, char** argv) {
  CASE(mapped_data);
  CASE(shared_allocations);
  CASE(interop_gives_a_stream);
  CASE(preferences_count_in_order);
  return finish();
}
