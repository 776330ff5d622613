// Devices: their properties, work on several, peers and reset.
//
// RUN: %hipcc %s -o %t && %run %t
//
// Built for another device, it says so once, and fails each launch.
// RUN: %kernels_cached %build/bin/gantry-hipcc --offload-arch=gfx1010 -I%S/../include %s -o %t.other
// RUN: env OTHER=1 %run %t.other 2>&1 | FileCheck %s
// CHECK: gantry: error: {{.*}}no device can run the image, which is for gfx1010
// CHECK-NOT: gantry: error
// CHECK: PASS

#include "hip_checks.h"

__device__ int counter = 10;

__global__ void count(int* out) {
  *out = ++counter;
}

// In both of the ways that HIP programs learn it.
__global__ void tell_warp_size(int* out) {
  out[0] = warpSize;
#if defined(__GFX8__) || defined(__GFX9__)
  out[1] = 64;
#else
  out[1] = 32;
#endif
}

static int count_on_current() {
  DeviceArray<int> out(1);
  count<<<1, 1>>>(out.data);
  return out.read()[0];
}

static void properties() {
  hipDeviceProp_t device;
  int devices, value;
  EXPECT_HIP(hipGetDeviceCount(&devices));
  EXPECT_HIP(hipGetDeviceProperties(&device, devices - 1));
  DeviceArray<int> out(2);
  tell_warp_size<<<1, 1>>>(out.data);
  EXPECT_EACH(i, 2, out.read()[i], device.warpSize);
  EXPECT(device.name[0] != '\0' && device.totalGlobalMem > 0 && device.major > 0);
  EXPECT(device.maxThreadsPerMultiProcessor >= device.maxThreadsPerBlock);
  EXPECT(has_feature("host") || has_feature("opencl") ||
         (device.clockRate > 0 && device.memoryBusWidth > 0));
  EXPECT(has_feature("host") || has_feature(device.gcnArchName) || has_feature("amdgpu") ||
         has_feature("native"));
  EXPECT_HIP(hipDeviceGetAttribute(&value, hipDeviceAttributeMultiprocessorCount, devices - 1));
  EXPECT_EQ(value, device.multiProcessorCount);
  EXPECT_HIP_FAILS(hipDeviceGetAttribute(&value, (hipDeviceAttribute_t)5000, 0),
                   hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipGetDeviceProperties(&device, devices), hipErrorInvalidDevice);
  EXPECT_HIP_FAILS(hipSetDevice(devices), hipErrorInvalidDevice);
  EXPECT_HIP(hipGetDevice(&value));
  EXPECT_EQ(value, 0);
}

static void two_devices() {
  SKIP_IF(!has_feature("several-devices"), "there is one device");
  DeviceArray<int> first(1);
  hipEvent_t counted;
  EXPECT_HIP(hipEventCreate(&counted));
  const int before = count_on_current();
  Gate gate;
  gate.hold(nullptr);
  count<<<1, 1>>>(first.data);
  EXPECT_HIP(hipEventRecord(counted));

  EXPECT_HIP(hipSetDevice(1));
  EXPECT_EQ(count_on_current(), 11);
  DeviceArray<int> second(1);
  EXPECT_HIP(hipStreamWaitEvent(nullptr, counted, 0));
  EXPECT_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
  gate.is_open = true;
  EXPECT_HIP(hipMemcpyPeerAsync(second.data, 1, first.data, 0, 4));
  EXPECT_EQ(second.read()[0], before + 1);

  int can_access;
  EXPECT_HIP(hipDeviceCanAccessPeer(&can_access, 1, 0));
  EXPECT_HIP_FAILS(hipDeviceDisablePeerAccess(0), hipErrorPeerAccessNotEnabled);
  EXPECT_HIP_FAILS(hipDeviceEnablePeerAccess(1, 0), hipErrorInvalidDevice);
  if (can_access != 0) {
    EXPECT_HIP(hipDeviceEnablePeerAccess(0, 0));
    EXPECT_HIP_FAILS(hipDeviceEnablePeerAccess(0, 0), hipErrorPeerAccessAlreadyEnabled);
    count<<<1, 1>>>(first.data);
    EXPECT_EQ(first.read()[0], 12);
    EXPECT_HIP(hipDeviceDisablePeerAccess(0));
  } else {
    EXPECT_HIP_FAILS(hipDeviceEnablePeerAccess(0, 0), hipErrorPeerAccessUnsupported);
  }
  EXPECT_HIP(hipEventDestroy(counted));
  EXPECT_HIP(hipSetDevice(0));
}

static void reset() {
  void* memory;
  hipStream_t stream;
  hipEvent_t event;
  EXPECT(count_on_current() > 10);
  EXPECT_HIP(hipMalloc(&memory, 4));
  EXPECT_HIP(hipStreamCreate(&stream));
  EXPECT_HIP(hipEventCreate(&event));
  EXPECT_HIP(hipDeviceReset());
  EXPECT_HIP_FAILS(hipFree(memory), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipStreamSynchronize(stream), hipErrorInvalidHandle);
  EXPECT_HIP_FAILS(hipEventQuery(event), hipErrorInvalidHandle);
  EXPECT_EQ(count_on_current(), 11);
}

static void no_image() {
  for (int round = 0; round < 2; round++) {
    count<<<1, 1>>>(nullptr);
    EXPECT_EQ(hipGetLastError(), hipErrorNoBinaryForGpu);
  }
}

int main(int argc, char** argv) {
  if (getenv("OTHER") != nullptr) {
    CASE(no_image);
    return finish();
  }
  CASE(properties);
  CASE(two_devices);
  CASE(reset);
  return finish();
}
