// A nowait construct has the firstprivate values and the sections that it had where it was met.
// Each is held back here until they have changed, both at the first run of its line and at later
// ones.
// RUN: %cxx -pthread %s -o %t && %run %t
// RUN: env SANDBOX=1 %run %t
// RUN: %if host %{ %cxx -pthread -DUNIFIED %s -o %t.unified && %run %t.unified %}
//
// Stock reads them when the construct starts.
// UNSUPPORTED: stock-library

#include <linux/filter.h>
#include <linux/seccomp.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstddef>
#include <numeric>
#include <thread>
#include <vector>

#include "device_memory.h"

#ifdef UNIFIED
#pragma omp requires unified_shared_memory
#endif

enum { kRounds = 3, kLinks = 4 };

static int order;  // it only names a dependence
static std::atomic<bool> is_released;
static std::thread releaser;

// It gives up in the end, because a runtime may wait for a region where it is met.
static void hold_back() {
  is_released = false;
  omp_event_handle_t event;
#pragma omp task detach(event) depend(out : order)
  {
  }
  releaser = std::thread([event] {
    for (int tick = 0; tick < 200 && !is_released; tick++) {
      usleep(1000);
    }
    omp_fulfill_event(event);
  });
}

static void release_and_wait() {
  is_released = true;
#pragma omp taskwait
  releaser.join();
}

// `meet(result, value)` meets a region that follows `order` and stores the value.
template <class Meet>
static void check(Meet meet) {
  for (int round = 0; round < kRounds; round++) {
    int results[kLinks] = {};
#pragma omp target data map(results)
    {
      hold_back();
      for (int link = 0; link < kLinks; link++) {
        meet(&results[link], 10 * round + link + 1);
      }
      release_and_wait();
    }
    EXPECT_EACH(link, kLinks, results[link], 10 * round + link + 1);
  }
}

static void array() {
  int values[4];
  check([&](int* result, int value) {
    std::fill_n(values, 4, value);
#pragma omp target nowait firstprivate(values) depend(inout : order) map(result[0 : 1])
    *result = values[3] * !omp_is_initial_device();
  });
}

// It is no larger than a scalar, which the compiler passes by value.
static void small_structs() {
  check([](int* result, int value) {
    struct {
      char part;
    } low = {char(value % 4)}, high = {char(value / 4)};
#pragma omp target nowait firstprivate(low, high) depend(inout : order) map(result[0 : 1])
    *result = low.part + 4 * high.part;
  });
}

static void wide_scalar_by_default() {
  check([](int* result, int value) {
    double _Complex wide = value;
#pragma omp target nowait depend(inout : order) map(result[0 : 1])
    *result = int(__real__ wide);
  });
}

// The words of such an array look like addresses and sizes.
static void large_array() {
  constexpr int kCount = 120;
  static long words[kCount];
  check([](int* result, int value) {
    std::fill_n(words, kCount / 3, long(words));
    std::fill_n(words + kCount / 3, kCount / 3, long(1) << 40);
    std::fill_n(words + 2 * kCount / 3, kCount / 3, value);
#pragma omp target nowait firstprivate(words) depend(inout : order) map(result[0 : 1])
    *result = int(words[kCount - 1]);
  });
}

struct Wiped {
  int value;
  ~Wiped() { *static_cast<volatile int*>(&value) = -1; }
};

static void object_that_is_gone() {
  check([](int* result, int value) {
    Wiped object = {value};
#pragma omp target nowait firstprivate(object) depend(inout : order) map(result[0 : 1])
    *result = object.value;
  });
}

#ifdef UNIFIED
static void object_that_owns_memory() {
  std::vector<int> values(4);
  check([&](int* result, int value) {
    values[3] = value;
#pragma omp target nowait firstprivate(values) depend(inout : order) map(result[0 : 1])
    *result = values[3] * !omp_is_initial_device();
  });
}
#endif

static void lambda_with_a_reference() {
  int mapped = 1000;
#pragma omp target data map(to : mapped)
  check([&](int* result, int value) {
    auto compute = [&mapped, value] { return value + mapped - 1000; };
#pragma omp target nowait firstprivate(compute) map(mapped, result[0 : 1]) depend(inout : order)
    *result = compute();
  });
}

// Unlike the private copy, the mapped one is made when the region starts.
static void mapped_under_another_name() {
  for (int round = 0; round < kRounds; round++) {
    int values[2] = {1, 1}, result = 0;
    int* alias = values;
    hold_back();
#pragma omp target nowait firstprivate(values) map(alias[0 : 2], result) depend(inout : order)
    result = 10 * values[0] + alias[0];
    values[0] = 2;
    release_and_wait();
    EXPECT_EQ(result, 12);
  }
}

static int* global_pointer;

// Clang 19 passes the address of a global pointer, and not its value.
static void pointer_that_moves_on() {
  static int values[10 * kRounds];
  std::iota(values, values + 10 * kRounds, 0);
  check([](int* result, int value) {
    global_pointer = &values[value - 1];
#pragma omp target nowait map(to : global_pointer[1 : 1]) map(result[0 : 1]) depend(inout : order)
    *result = global_pointer[1];
  });
}

static int grid[kLinks][4];

// The compiler describes the section in this function's frame.
[[gnu::noinline]] static void update_every_other(int row) {
#pragma omp target update to(grid[row : 1][0 : 2 : 2]) nowait depend(inout : order)
}

static void strided_section() {
  for (int round = 0; round < kRounds; round++) {
    memset(grid, 0, sizeof grid);
#pragma omp target data map(grid)
    {
      memset(grid, -1, sizeof grid);
      hold_back();
      update_every_other(1);
      update_every_other(3);
      release_and_wait();
    }
    EXPECT_EACH(i, 4 * kLinks, grid[i / 4][i % 4], i / 4 % 2 == 1 && i % 2 == 0 ? -1 : 0);
  }
}

static void on_the_host() {
  check([](int* result, int value) {
    int values[4] = {value};
#pragma omp target nowait firstprivate(values) depend(inout : order) if (value < 0)
    *result = values[0];
#pragma omp target update to(result[0 : 1]) nowait depend(inout : order)
  });
}

// As many containers do.
static void forbid_process_vm_readv() {
  sock_filter rules[] = {
      BPF_STMT(BPF_LD | BPF_W | BPF_ABS, offsetof(seccomp_data, nr)),
      BPF_JUMP(BPF_JMP | BPF_JEQ | BPF_K, SYS_process_vm_readv, 0, 1),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ERRNO | EPERM),
      BPF_STMT(BPF_RET | BPF_K, SECCOMP_RET_ALLOW),
  };
  const sock_fprog filter = {std::size(rules), rules};
  EXPECT_EQ(prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), 0);
  EXPECT_EQ(prctl(PR_SET_SECCOMP, SECCOMP_MODE_FILTER, &filter), 0);
}

int main(int argc, char** argv) {
  if (getenv("SANDBOX") != nullptr) {
    forbid_process_vm_readv();
  }
  CASE(array);
  CASE(small_structs);
  CASE(wide_scalar_by_default);
  CASE(large_array);
  CASE(object_that_is_gone);
  CASE(lambda_with_a_reference);
  CASE(mapped_under_another_name);
  CASE(pointer_that_moves_on);
  CASE(on_the_host);
#ifdef UNIFIED
  CASE(object_that_owns_memory);
#else
  CASE(strided_section);
#endif
  return finish();
}
