// Allocations, copies and fills.
//
// RUN: %hipcc %s -o %t && %run %t

#include <random>

#include "hip_checks.h"

__global__ void add(int* values, int term) {
  values[threadIdx.x] += term;
}

static void kinds_of_memory() {
  int *device, *pinned, *managed, *mapped;
  EXPECT_HIP(hipMalloc(&device, 12));
  EXPECT_HIP(hipHostMalloc(&pinned, 12, hipHostMallocMapped));
  EXPECT_HIP(hipMallocManaged(&managed, 12));
  EXPECT_EQ((uintptr_t)device % 256, 0);
  EXPECT_HIP(hipHostGetDevicePointer(&mapped, pinned + 1, 0));
  pinned[1] = 1;
  managed[0] = 2;
  add<<<1, 1>>>(mapped, 10);
  add<<<1, 1>>>(managed, 20);
  EXPECT_HIP(hipDeviceSynchronize());
  EXPECT_EQ(pinned[1], 11);
  EXPECT_EQ(managed[0], 22);

  int plain;
  const std::pair<int*, hipMemoryType> all[] = {{device + 1, hipMemoryTypeDevice},
                                                {pinned, hipMemoryTypeHost},
                                                {managed, hipMemoryTypeManaged},
                                                {&plain, hipMemoryTypeUnregistered}};
  for (auto [address, type] : all) {
    hipPointerAttribute_t attributes;
    EXPECT_HIP(hipPointerGetAttributes(&attributes, address));
    EXPECT_EQ(attributes.type, type);
  }
  EXPECT_HIP(hipMemAdvise(managed, 12, hipMemAdviseSetReadMostly, 0));
  EXPECT_HIP(hipMemPrefetchAsync(managed, 12, 0));
  add<<<1, 1>>>(managed, 20);
  EXPECT_HIP(hipMemPrefetchAsync(managed, 12, hipCpuDeviceId));
  EXPECT_HIP(hipStreamSynchronize(nullptr));
  EXPECT_EQ(managed[0], 42);
  EXPECT_HIP_FAILS(hipMemPrefetchAsync(device, 12, 0), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipHostGetDevicePointer(&mapped, &plain, 0), hipErrorInvalidValue);
  EXPECT_HIP(hipFree(device));
  EXPECT_HIP(hipHostFree(pinned));
  EXPECT_HIP(hipFree(managed));
}

static void registered_memory() {
  int* host = (int*)aligned_alloc(4096, 4096);
  EXPECT_HIP(hipHostRegister(host, 4096, hipHostRegisterDefault));
  EXPECT_HIP_FAILS(hipHostRegister(host, 4096, 0), hipErrorHostMemoryAlreadyRegistered);
  DeviceArray<int> array(1);
  *host = 5;
  EXPECT_HIP(hipMemcpyAsync(array.data, host, 4, hipMemcpyHostToDevice));
  add<<<1, 1>>>(array.data, 1);
  EXPECT_HIP(hipMemcpyAsync(host, array.data, 4, hipMemcpyDeviceToHost));
  EXPECT_HIP(hipHostUnregister(host));
  EXPECT_EQ(*host, 6);
  EXPECT_HIP_FAILS(hipHostUnregister(host), hipErrorHostMemoryNotRegistered);
  free(host);
}

// Random copies and fills among every kind of memory, against the same on the host.
static void copies_follow_a_model() {
  constexpr size_t kBytes = 160 << 10;
  char* real[5];
  std::vector<char> pageable(kBytes);
  real[0] = pageable.data();
  EXPECT_HIP(hipHostMalloc(&real[1], kBytes));
  EXPECT_HIP(hipMallocManaged(&real[2], kBytes));
  EXPECT_HIP(hipMalloc(&real[3], kBytes));
  EXPECT_HIP(hipMalloc(&real[4], kBytes));
  std::mt19937 random(7);
  std::vector<std::vector<char>> model(5, std::vector<char>(kBytes));
  for (int each = 0; each < 5; each++) {
    for (char& byte : model[each]) {
      byte = random();
    }
    EXPECT_HIP(hipMemcpy(real[each], model[each].data(), kBytes, hipMemcpyDefault));
  }
  for (int step = 0; step < 200; step++) {
    const int to = random() % 5;
    const int from = (to + 1 + random() % 4) % 5;
    const size_t rows = random() % 2 != 0 ? 1 : 1 + random() % 4;
    const size_t width = 1 + random() % (random() % 4 != 0 ? 100 : 140000 / rows);
    const size_t to_pitch = width + random() % 9, from_pitch = width + random() % 9;
    const size_t to_offset = random() % 1000, from_offset = random() % 1000;
    const bool fills = to != 0 && random() % 4 == 0, waits = random() % 2 != 0;
    char* const target = real[to] + to_offset;
    const char* const source = real[from] + from_offset;
    if (fills) {
      EXPECT_HIP(waits ? hipMemset2D(target, to_pitch, step, width, rows)
                       : hipMemset2DAsync(target, to_pitch, step, width, rows));
    } else {
      EXPECT_HIP(
          waits ? hipMemcpy2D(target, to_pitch, source, from_pitch, width, rows, hipMemcpyDefault)
                : hipMemcpy2DAsync(target, to_pitch, source, from_pitch, width, rows,
                                   hipMemcpyDefault));
    }
    for (size_t row = 0; row < rows; row++) {
      char* const modelled = &model[to][to_offset + row * to_pitch];
      fills ? memset(modelled, step, width)
            : memcpy(modelled, &model[from][from_offset + row * from_pitch], width);
    }
    // What the host can read is there when a synchronous call returns.
    if (waits && to < 3) {
      EXPECT(memcmp(real[to], model[to].data(), kBytes) == 0);
    }
  }
  for (int each = 0; each < 5; each++) {
    std::vector<char> got(kBytes);
    EXPECT_HIP(hipMemcpy(got.data(), real[each], kBytes, hipMemcpyDefault));
    EXPECT(got == model[each]);
    EXPECT_HIP(each > 0 ? hipFree(real[each]) : hipSuccess);
  }
}

static void a_wrong_direction_is_forgiven() {
  DeviceArray<int> array(1);
  int value = 9;
  EXPECT_HIP(hipMemcpy(array.data, &value, 4, hipMemcpyDeviceToHost));
  value = 0;
  EXPECT_HIP(hipMemcpy(&value, array.data, 4, hipMemcpyHostToDevice));
  EXPECT_EQ(value, 9);
}

static void pitches_and_free_memory() {
  size_t before, after, all, pitch;
  char* rows;
  EXPECT_HIP(hipMemGetInfo(&before, &all));
  EXPECT_HIP(hipMallocPitch(&rows, &pitch, 1000, 64 << 10));
  EXPECT_HIP(hipMemGetInfo(&after, &all));
  EXPECT(pitch >= 1000 && pitch % 256 == 0 && before <= all && after > 0);
  // Other programs use a real card too.
  EXPECT(has_feature("hardware") || after + (32 << 20) <= before);
  EXPECT_HIP_FAILS(hipMemcpy2D(rows, 10, rows + 4096, pitch, 11, 2, hipMemcpyDefault),
                   hipErrorInvalidPitchValue);
  EXPECT_HIP(hipFree(rows));
}

static void freeing_waits() {
  int *device, *pinned;
  EXPECT_HIP(hipMallocAsync(&device, 4, nullptr));
  EXPECT_HIP(hipHostMalloc(&pinned, 4));
  Gate gate;
  gate.hold(nullptr);
  EXPECT_HIP(hipMemsetAsync(device, 0, 4));
  add<<<1, 1>>>(device, 3);
  EXPECT_HIP(hipMemcpyAsync(pinned, device, 4, hipMemcpyDeviceToHost));
  EXPECT_HIP(hipFreeAsync(device, nullptr));
  int* other;
  EXPECT_HIP(hipMalloc(&other, 4));
  EXPECT(other != device);
  gate.is_open = true;
  EXPECT_HIP(hipFree(other));
  EXPECT_EQ(*pinned, 3);
  EXPECT_HIP(hipHostFree(pinned));
}

static void a_copy_onto_itself_changes_nothing() {
  DeviceArray<int> values(4);
  add<<<1, 3>>>(values.data, 5);
  EXPECT_HIP(hipMemcpy(values.data, values.data, 4 * sizeof(int), hipMemcpyDefault));
  EXPECT(values.read() == std::vector<int>({5, 5, 5, 0}));
  EXPECT_HIP_FAILS(hipMemcpy(values.data, values.data, 5 * sizeof(int), hipMemcpyDefault),
                   hipErrorInvalidValue);
}

static void mistakes() {
  int* device = (int*)1;
  int host[8];
  EXPECT_HIP(hipMalloc(&device, 0));
  EXPECT(device == nullptr);
  EXPECT_HIP(hipFree(nullptr));
  EXPECT_HIP(hipMemcpy(nullptr, nullptr, 0, hipMemcpyHostToDevice));
  EXPECT_HIP_FAILS(hipMalloc(&device, size_t{1} << 60), hipErrorOutOfMemory);
  EXPECT_HIP_FAILS(hipMalloc((void**)nullptr, 4), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipHostMalloc(&device, 4, 0x100), hipErrorInvalidValue);
  EXPECT_HIP(hipMalloc(&device, 16));
  EXPECT_HIP_FAILS(hipMemcpy(device, host, 17, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipMemset(device + 1, 0, 16), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipMemcpy(device, nullptr, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipMemcpy(device, host, 4, (hipMemcpyKind)5), hipErrorInvalidMemcpyDirection);
  EXPECT_HIP_FAILS(hipFree(device + 1), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipFree(host), hipErrorInvalidValue);
  EXPECT_HIP(hipFree(device));
  EXPECT_HIP_FAILS(hipFree(device), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipMemcpy(device, host, 4, hipMemcpyHostToDevice), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipMemcpy(host, device, 4, hipMemcpyDefault), hipErrorInvalidValue);
  EXPECT_HIP(hipGetLastError());
}

int main(int argc, char** argv) {
  CASE(kinds_of_memory);
  CASE(registered_memory);
  CASE(copies_follow_a_model);
  CASE(a_wrong_direction_is_forgiven);
  CASE(pitches_and_free_memory);
  CASE(freeing_waits);
  CASE(a_copy_onto_itself_changes_nothing);
  CASE(mistakes);
  return finish();
}
