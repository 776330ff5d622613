// chipStar's calls: native work between two of HIP's, on the application's handles or on ours.
//
// UNSUPPORTED: wrap-minimal, cuda && !cuda-toolkit
// DEFINE: %{native} = %if amdgpu %{-DHSA -lhsa-runtime64%} %if level_zero %{-DLEVEL_ZERO -lze_loader%} \
// DEFINE:             %if opencl %{-DOPENCL -lOpenCL%} \
// DEFINE:             %if cuda %{-DCUDA_DRIVER -I/usr/local/cuda %cuda_flags -l:libcuda.so%}
// RUN: %hipcc %s %{native} -o %t && %run %t native_work_in_between mistakes
// RUN: %run %t the_applications_handles

#include "hip_checks.h"
#include "inputs/native_copy.h"

__global__ void add(int* value, int term) {
  *value += term;
}

static void copy_between_kernels(const uintptr_t* handles) {
  DeviceArray<int> from(1), to(1);
  hipEvent_t before;
  EXPECT_HIP(hipEventCreate(&before));
  add<<<1, 1>>>(from.data, 40);
  EXPECT_HIP(hipEventRecord(before, nullptr));
  void* native = hipGetNativeEventFromHipEvent(before);
  void* done =
      EXPECT(native != nullptr) ? copy_natively(handles, native, to.data, from.data) : nullptr;
  auto after = (hipEvent_t)hipGetHipEventFromNativeEvent(done);
  EXPECT_HIP(hipStreamWaitEvent(nullptr, after, 0));
  add<<<1, 1>>>(to.data, 2);
  EXPECT_EQ(to.read()[0], 42);
  EXPECT_HIP(hipEventQuery(after));
  EXPECT_HIP(hipEventDestroy(after));
  EXPECT_HIP(hipEventDestroy(before));
}

static void native_work_in_between() {
  uintptr_t handles[4];
  int count = 4;
  if (has_feature("host")) {
    DeviceArray<int> value(1);
    add<<<1, 1>>>(value.data, 1);
    EXPECT_HIP_FAILS(hipGetBackendNativeHandles(0, handles, &count), hipErrorNotSupported);
    return;
  }
  EXPECT_HIP(hipGetBackendNativeHandles(0, handles, &count));
  EXPECT_EQ(count, 4);
  EXPECT_HIP(hipInitFromNativeHandles(handles, 4));
  copy_between_kernels(handles);
}

static void the_applications_handles() {
  SKIP_IF(has_feature("host"), "the CPU has no handles");
  uintptr_t given[4] = {}, got[4];
  make_native_handles(given);
  EXPECT_HIP(hipInitFromNativeHandles(given, 4));
  EXPECT_HIP(hipGetBackendNativeHandles(0, got, nullptr));
  EXPECT_EACH(i, has_feature("level_zero") ? 3 : 4, got[i], given[i]);
  copy_between_kernels(given);
  // The device has its context and its null stream by now, but its twin would take the new ones.
  if (!has_feature("wrap-twice")) {
    make_native_handles(got);
    EXPECT_HIP_FAILS(hipInitFromNativeHandles(got, 4), hipErrorSetOnActiveProcess);
  }
}

static void mistakes() {
  uintptr_t handles[4] = {0, 12345, 0, 0};
  int count = 3;
  hipEvent_t never;
  EXPECT_HIP(hipEventCreate(&never));
  EXPECT(hipGetNativeEventFromHipEvent(never) == nullptr);
  EXPECT(hipGetHipEventFromNativeEvent(nullptr) == nullptr);
  EXPECT_HIP_FAILS(hipGetBackendNativeHandles(0, handles, &count), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipInitFromNativeHandles(handles, 3), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipInitFromNativeHandles(handles, 4), hipErrorInvalidDevice);
  EXPECT_HIP(hipGetBackendNativeHandles(0, nullptr, &count));
  EXPECT_EQ(count, 4);
}

int main(int argc, char** argv) {
  CASE(native_work_in_between);
  CASE(the_applications_handles);
  CASE(mistakes);
  return finish();
}
