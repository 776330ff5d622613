// Whatever could tell sees a finished kernel, though the waits before it were put off.
// REQUIRES: gpu
// RUN: %cc -c %S/inputs/onlooker.c -o %t.o && %cxx %s %t.o -o %t -pthread
// RUN: %run %t
// RUN: %cxx -g -flto %s %t.o -o %t.lto -pthread -fuse-ld=lld && %run %t.lto
//
// That they were put off.
// RUN: %if !O0 && !cpu-driver && !one-apu && !two-apus && !wrapped %{ env GANTRY_LOG=trace %run %t 2>&1 \
// RUN:   | grep -E '^case|deferred' | FileCheck %s %}
// CHECK-COUNT-11: {{^}}case {{.*[[:space:]].*}} wait for {{[2-9]}} deferred

#include <atomic>
#include <chrono>
#include <thread>

#include "device_memory.h"

extern "C" {
int look_at(const int* on_device);
int MPI_Send(const void* buffer, int count, int type, int rank, int tag, int communicator);
int MPI_Recv(void* buffer, int count, int type, int rank, int tag, int communicator, void* status);
}

constexpr double kSeconds = 0.02;
constexpr int kRounds = 3;
static int* counter;  // on the device

// It counts at its very end.
__attribute__((noinline)) void count_slowly(int* on_device) {
#pragma omp target is_device_ptr(on_device)
  {
    for (const double start = omp_get_wtime(); omp_get_wtime() < start + kSeconds;) {
    }
    ++*on_device;
  }
}

// A construct follows each `observe`, so that nothing else calls for the wait.
template <class Observe>
static void in_rounds(Observe observe) {
  const int zero = 0;
  upload(counter, &zero, sizeof zero);
  for (int round = 1; round <= kRounds; round++) {
    count_slowly(counter);
    count_slowly(counter);
    observe(2 * round);
  }
  count_slowly(counter);
}

// The two clocks need not agree exactly.
template <class Now>
static void expect_true_times(Now now) {
  double times[kRounds + 1] = {now()};
  in_rounds([&](int count) { times[count / 2] = now(); });
  EXPECT_EACH(i, kRounds, times[i + 1] - times[i] > 1.5 * kSeconds, true);
}

static void openmps_timer() {
  expect_true_times([] { return omp_get_wtime(); });
}

static void the_librarys_timer() {
  using namespace std::chrono;
  expect_true_times(
      [] { return duration<double>(steady_clock::now().time_since_epoch()).count(); });
}

static void mpi() {
  int received[kRounds];
  in_rounds([&](int count) {
    MPI_Send(counter, 1, 0, 0, 0, 0);
    MPI_Recv(&received[count / 2 - 1], 1, 0, 0, 0, 0, nullptr);
  });
  EXPECT_EACH(i, kRounds, received[i], 2 * (i + 1));
}

static int (*volatile pointer_to_look_at)(const int*) = look_at;

static void a_call_through_a_pointer() {
  const auto look = pointer_to_look_at;
  in_rounds([&](int count) { EXPECT_EQ(look(counter), count); });
}

// The first thread makes no call at all between its regions.
template <class Flag>
static void with_second_thread() {
  Flag told = 0;
  Flag answered = 0;
  std::thread second([&] {
    for (int count = 2; count <= 2 * kRounds; count += 2) {
      while (told != count) {
        std::this_thread::yield();
      }
      EXPECT_EQ(look_at(counter), count);
      answered = count;
    }
  });
  in_rounds([&](int count) {
    told = count;
    while (answered != count) {
    }
  });
  second.join();
}

static void a_thread_by_an_atomic() {
  with_second_thread<std::atomic<int>>();
}

static void a_thread_by_a_volatile() {
  with_second_thread<volatile int>();
}

static void a_thread_at_a_barrier() {
#pragma omp parallel num_threads(2)
  if (omp_get_thread_num() == 0) {
    in_rounds([](int) {
#pragma omp barrier
#pragma omp barrier
    });
  } else {
    for (int round = 1; round <= kRounds; round++) {
#pragma omp barrier
      EXPECT_EQ(look_at(counter), 2 * round);
#pragma omp barrier
    }
  }
}

static void a_thread_that_joins() {
  const int before = look_at(counter);
  std::thread([] {
    count_slowly(counter);
    count_slowly(counter);
  }).join();
  EXPECT_EQ(look_at(counter), before + 2);
}

struct CountsAtItsEnd {
  ~CountsAtItsEnd() {
    count_slowly(counter);
    count_slowly(counter);
  }
};

static void throw_past_regions() {
  const CountsAtItsEnd guard;
  throw 1;
}

static void (*volatile pointer_to_thrower)() = throw_past_regions;

static void a_handler_of_an_exception() {
  const int before = look_at(counter);
  try {
    pointer_to_thrower();
  } catch (int) {
    EXPECT_EQ(look_at(counter), before + 2);
  }
}

static void a_nowait_region() {
  int seen[kRounds];
  in_rounds([&](int count) {
    int* const from = counter;
    int* const to = &seen[count / 2 - 1];
#pragma omp target nowait is_device_ptr(from) map(from : to[ : 1])
    *to = *from;
#pragma omp taskwait
  });
  EXPECT_EACH(i, kRounds, seen[i], 2 * (i + 1));
}

static void a_region_on_the_host() {
  in_rounds([](int count) {
    const int* const on_device = counter;
    int seen = 0;
#pragma omp target device(HOST) is_device_ptr(on_device) map(from : seen)
    {
#if !defined(__AMDGPU__) && !defined(__NVPTX__) && !defined(__SPIRV__)
      seen = look_at(on_device);
#else
      seen = on_device == nullptr;
#endif
    }
    EXPECT_EQ(seen, count);
  });
}

int main(int argc, char** argv) {
  counter = static_cast<int*>(omp_target_alloc(sizeof(int), DEVICE));
  const int zero = 0;
  upload(counter, &zero, sizeof zero);
  CASE(openmps_timer);
  CASE(the_librarys_timer);
  CASE(mpi);
  CASE(a_call_through_a_pointer);
  CASE(a_thread_by_an_atomic);
  CASE(a_thread_by_a_volatile);
  CASE(a_thread_at_a_barrier);
  CASE(a_thread_that_joins);
  CASE(a_handler_of_an_exception);
  CASE(a_nowait_region);
  CASE(a_region_on_the_host);
  omp_target_free(counter, DEVICE);
  return finish();
}
