// Streams, the null stream's ordering, events and host functions.
//
// RUN: %hipcc %s -o %t && %run %t

#include <chrono>
#include <random>
#include <thread>

#include "hip_checks.h"

// The order of these shows in the result.
__global__ void append(unsigned* value, unsigned digit) {
  *value = *value * 31 + digit;
}

__global__ void wait_for_host(volatile int* is_open) {
  while (*is_open == 0) {
  }
}

static hipStream_t make_stream(unsigned flags) {
  hipStream_t stream = nullptr;
  unsigned got = ~0U;
  EXPECT_HIP(hipStreamCreateWithFlags(&stream, flags));
  EXPECT_HIP(hipStreamGetFlags(stream, &got));
  EXPECT_EQ(got, flags);
  return stream;
}

static hipEvent_t record(hipStream_t stream, unsigned flags = hipEventDefault) {
  hipEvent_t event = nullptr;
  EXPECT_HIP(hipEventCreateWithFlags(&event, flags));
  EXPECT_HIP(hipEventRecord(event, stream));
  return event;
}

// A driver may wait for running kernels when it loads code, so the first round holds nothing up.
static void calls_return_while_a_kernel_runs() {
  DeviceArray<unsigned> value(1);
  int* pinned;
  EXPECT_HIP(hipHostMalloc(&pinned, 8));
  for (int is_open : {1, 0}) {
    pinned[0] = is_open;
    wait_for_host<<<1, 1>>>(pinned);
    append<<<1, 1>>>(value.data, 1);
    EXPECT_HIP(hipMemcpyAsync(pinned + 1, value.data, 4, hipMemcpyDeviceToHost));
    hipEvent_t end = record(nullptr);
    if (is_open == 0) {
      EXPECT_EQ(hipStreamQuery(nullptr), hipErrorNotReady);
      EXPECT_EQ(hipEventQuery(end), hipErrorNotReady);
      EXPECT_HIP(hipGetLastError());
      __atomic_store_n(pinned, 1, __ATOMIC_RELEASE);
    }
    while (hipStreamQuery(nullptr) == hipErrorNotReady) {
    }
    EXPECT_HIP(hipEventSynchronize(end));
    EXPECT_HIP(hipEventDestroy(end));
  }
  EXPECT_EQ(pinned[1], 32);
  EXPECT_HIP(hipHostFree(pinned));
}

static void only_blocking_streams_follow_the_null_stream() {
  DeviceArray<unsigned> values(2);
  hipStream_t blocking = make_stream(hipStreamDefault);
  hipStream_t apart = make_stream(hipStreamNonBlocking);
  for (auto [first, second] : {std::pair{hipStream_t(), blocking},
                               {blocking, hipStreamLegacy},
                               {hipStreamPerThread, nullptr}}) {
    EXPECT_HIP(hipMemset(values.data, 0, 8));
    EXPECT_HIP(hipDeviceSynchronize());
    Gate gate;
    gate.hold(first);
    append<<<1, 1, 0, first>>>(values.data, 1);
    append<<<1, 1, 0, second>>>(values.data, 2);
    append<<<1, 1, 0, apart>>>(values.data + 1, 3);
    EXPECT_HIP(hipStreamSynchronize(apart));
    EXPECT_EQ(hipStreamQuery(second), hipErrorNotReady);
    gate.is_open = true;
    EXPECT(values.read() == (std::vector<unsigned>{33, 3}));
  }
  EXPECT_HIP(hipStreamDestroy(blocking));
  EXPECT_HIP(hipStreamDestroy(apart));
}

// Each step goes to a random stream, with an event only where nothing else orders it.
static void order_follows_a_model() {
  struct HostStep {
    unsigned* value;
    unsigned digit;
  };
  constexpr int kSteps = 150;
  const hipStream_t streams[] = {nullptr, make_stream(hipStreamDefault),
                                 make_stream(hipStreamDefault), make_stream(hipStreamNonBlocking)};
  HostStep host_steps[kSteps];
  unsigned* value;
  EXPECT_HIP(hipHostMalloc(&value, 4));
  unsigned wanted = *value = 0;
  hipEvent_t event = record(nullptr, hipEventDisableTiming);
  std::mt19937 random(3);
  for (int step = 0, last = 0; step < kSteps; step++) {
    const int next = random() % 4;
    const bool is_ordered =
        next == last || (std::min(next, last) == 0 && std::max(next, last) != 3);
    if (!is_ordered) {
      EXPECT_HIP(hipEventRecord(event, streams[last]));
      EXPECT_HIP(hipStreamWaitEvent(streams[next], event, 0));
    }
    if (random() % 8 == 0) {
      host_steps[step] = {value, unsigned(step)};
      auto on_host = [](void* argument) {
        auto [place, digit] = *static_cast<HostStep*>(argument);
        *place = *place * 31 + digit;
      };
      EXPECT_HIP(hipLaunchHostFunc(streams[next], on_host, &host_steps[step]));
    } else {
      append<<<1, 1, 0, streams[next]>>>(value, step);
    }
    wanted = wanted * 31 + step;
    last = next;
  }
  EXPECT_HIP(hipDeviceSynchronize());
  EXPECT_EQ(*value, wanted);
  for (int each = 1; each < 4; each++) {
    EXPECT_HIP(hipStreamDestroy(streams[each]));
  }
  EXPECT_HIP(hipEventDestroy(event));
  EXPECT_HIP(hipHostFree(value));
}

static void events_tell_time() {
  using Clock = std::chrono::steady_clock;
  hipStream_t other = make_stream(hipStreamNonBlocking);
  const Clock::time_point began = Clock::now();
  hipEvent_t start = record(nullptr);
  EXPECT_HIP(hipEventSynchronize(start));
  Gate gate;
  gate.hold(other);
  hipEvent_t stop = record(other);
  float forwards = 0, backwards = 0;
  EXPECT_EQ(hipEventElapsedTime(&forwards, start, stop), hipErrorNotReady);
  usleep(30000);
  gate.is_open = true;
  EXPECT_HIP(hipEventSynchronize(stop));
  const std::chrono::duration<double, std::milli> at_most = Clock::now() - began;
  // The times are the events' own, and not those of asking.
  usleep(30000);
  EXPECT_HIP(hipEventElapsedTime(&forwards, start, stop));
  EXPECT_HIP(hipEventElapsedTime(&backwards, stop, start));
  EXPECT(forwards >= 29 && forwards <= at_most.count() + 1);
  EXPECT_NEAR(backwards, -forwards, 0.01);

  hipEvent_t untimed = record(nullptr, hipEventDisableTiming), never;
  EXPECT_HIP(hipEventCreate(&never));
  EXPECT_HIP(hipEventQuery(never));
  EXPECT_HIP(hipStreamWaitEvent(other, never, 0));
  EXPECT_HIP_FAILS(hipEventElapsedTime(&forwards, start, untimed), hipErrorInvalidHandle);
  EXPECT_HIP_FAILS(hipEventElapsedTime(&forwards, never, stop), hipErrorInvalidHandle);
  for (hipEvent_t event : {start, stop, untimed, never}) {
    EXPECT_HIP(hipEventDestroy(event));
  }
  EXPECT_HIP(hipStreamDestroy(other));
}

static void a_callback_may_not_wait() {
  hipStream_t stream = make_stream(hipStreamDefault);
  auto callback = [](hipStream_t given, hipError_t status, void* data) {
    EXPECT_HIP(status);
    EXPECT_HIP_FAILS(hipStreamSynchronize(given), hipErrorNotSupported);
    EXPECT_HIP_FAILS(hipDeviceSynchronize(), hipErrorNotSupported);
    EXPECT_HIP_FAILS(hipStreamDestroy(given), hipErrorNotSupported);
    *static_cast<hipStream_t*>(data) = given;
  };
  hipStream_t seen = nullptr;
  EXPECT_HIP(hipStreamAddCallback(stream, callback, &seen, 0));
  EXPECT_HIP(hipStreamDestroy(stream));
  EXPECT_EQ(seen, stream);
}

static void threads_have_their_own_state() {
  DeviceArray<unsigned> values(4);
  std::vector<std::thread> threads;
  for (int each = 0; each < 4; each++) {
    threads.emplace_back([&, each] {
      for (int digit : {1, 2, 3}) {
        append<<<1, 1, 0, each % 2 != 0 ? hipStreamPerThread : nullptr>>>(values.data + each,
                                                                          digit);
      }
      EXPECT_EQ(hipSetDevice(-1), hipErrorInvalidDevice);
    });
  }
  for (std::thread& thread : threads) {
    thread.join();
  }
  EXPECT_HIP(hipGetLastError());
  EXPECT(values.read() == std::vector<unsigned>(4, 31 * 33 + 3));
}

static void many_streams() {
  constexpr int kStreams = 200;
  DeviceArray<unsigned> values(kStreams);
  std::vector<hipStream_t> streams;
  for (int each = 0; each < kStreams; each++) {
    streams.push_back(make_stream(hipStreamDefault));
    append<<<1, 1, 0, streams.back()>>>(values.data + each, 7);
  }
  EXPECT(values.read() == std::vector<unsigned>(kStreams, 7));
  for (hipStream_t stream : streams) {
    EXPECT_HIP(hipStreamDestroy(stream));
  }
}

static void stale_handles() {
  hipStream_t stream = make_stream(hipStreamDefault);
  hipEvent_t event = record(stream);
  EXPECT_HIP(hipStreamDestroy(stream));
  EXPECT_HIP(hipEventSynchronize(event));
  EXPECT_HIP_FAILS(hipEventRecord(event, stream), hipErrorInvalidHandle);
  EXPECT_HIP(hipEventDestroy(event));
  EXPECT_HIP_FAILS(hipStreamDestroy(stream), hipErrorInvalidHandle);
  EXPECT_HIP_FAILS(hipStreamDestroy(nullptr), hipErrorInvalidHandle);
  EXPECT_HIP_FAILS(hipEventQuery(event), hipErrorInvalidHandle);
  EXPECT_HIP_FAILS(hipStreamCreateWithFlags(&stream, 2), hipErrorInvalidValue);
  EXPECT_HIP_FAILS(hipLaunchHostFunc(nullptr, nullptr, nullptr), hipErrorInvalidValue);
}

int main(int argc, char** argv) {
  CASE(calls_return_while_a_kernel_runs);
  CASE(only_blocking_streams_follow_the_null_stream);
  CASE(order_follows_a_model);
  CASE(events_tell_time);
  CASE(a_callback_may_not_wait);
  CASE(threads_have_their_own_state);
  CASE(many_streams);
  CASE(stale_handles);
  return finish();
}
