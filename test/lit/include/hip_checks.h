// Checks for HIP programs, and a gate that holds a stream until the host opens it.
#pragma once

#include <hip/hip_runtime.h>
#include <unistd.h>

#include <atomic>
#include <vector>

#include "expect.h"

#define EXPECT_HIP(call) EXPECT_EQ(call, hipSuccess)
// The failure is also the thread's last error, once.
#define EXPECT_HIP_FAILS(call, code)    \
  do {                                  \
    EXPECT_EQ(call, code);              \
    EXPECT_EQ(hipGetLastError(), code); \
  } while (0)

template <class T>
struct DeviceArray {
  explicit DeviceArray(size_t elements) : count(elements) {
    EXPECT_HIP(hipMalloc(&data, count * sizeof(T)));
    EXPECT_HIP(hipMemset(data, 0, count * sizeof(T)));
    EXPECT_HIP(hipStreamSynchronize(nullptr));
  }
  DeviceArray(const DeviceArray&) = delete;
  ~DeviceArray() { EXPECT_HIP(hipFree(data)); }

  std::vector<T> read() const {
    std::vector<T> values(count);
    EXPECT_HIP(hipMemcpy(values.data(), data, count * sizeof(T), hipMemcpyDeviceToHost));
    return values;
  }

  T* data = nullptr;
  size_t count;
};

// A runtime that waits where it should not makes the test fail, and not hang.
struct Gate {
  void hold(hipStream_t stream) {
    auto wait = [](void* argument) {
      Gate& gate = *static_cast<Gate*>(argument);
      for (int tick = 0; !gate.is_open && tick < 20000; tick++) {
        usleep(1000);
      }
      EXPECT(gate.is_open);
    };
    EXPECT_HIP(hipLaunchHostFunc(stream, wait, this));
  }

  std::atomic<bool> is_open{false};
};
