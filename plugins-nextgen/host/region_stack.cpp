#include "plugins-nextgen/host/region_stack.h"

#include <pthread.h>
#include <sys/mman.h>
#include <ucontext.h>

#include <algorithm>
#include <atomic>
#include <cerrno>
#include <cstring>

#include "support/bytes.h"

// Weak, because a process that only drives the plugin's table has no libomp. It knows every
// spelling of the setting.
extern "C" [[gnu::weak, gnu::visibility("default")]] size_t kmp_get_stacksize_s();

namespace gantry::host {
namespace {

// For our own frames below the region's, and for a thread's local variables.
constexpr size_t kSpareBytes = 256 * kKiB;
constexpr size_t kGuardBytes = 64 * kKiB;
constexpr size_t kNotKnown = SIZE_MAX;

bool is_size_given = false;

size_t default_thread_bytes() {
  size_t bytes = 0;
  if (pthread_attr_t attributes; pthread_getattr_default_np(&attributes) == 0) {
    pthread_attr_getstacksize(&attributes, &bytes);
    pthread_attr_destroy(&attributes);
  }
  return bytes;
}

// Zero if nobody asked for anything. No lock is held, because libomp may call the loader.
size_t promised_bytes() {
  static constinit std::atomic<size_t> known = kNotKnown;
  size_t bytes = known.load(std::memory_order_relaxed);
  if (bytes == kNotKnown) [[unlikely]] {
    bytes = kmp_get_stacksize_s != nullptr ? kmp_get_stacksize_s() : 0;
    bytes = is_size_given || bytes > default_thread_bytes() ? bytes : 0;
    known.store(bytes, std::memory_order_relaxed);
  }
  return bytes;
}

// Zero on a stack that is not the thread's own, such as a coroutine's.
size_t bytes_left() {
  static constinit thread_local void* lowest = nullptr;
  static constinit thread_local size_t size = 0;
  if (pthread_attr_t attributes;
      size == 0 && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
  }
  const size_t left = as_address(__builtin_frame_address(0)) - as_address(lowest);
  return left < size ? left : 0;
}

struct Call {
  void (*function)(void*);
  void* argument;
};

// makecontext can pass no pointer to the function that it starts.
constinit thread_local Call next_call{};

void call_on(const stack_t& stack, Call call) {
  ucontext_t caller;
  ucontext_t region;
  getcontext(&region);
  region.uc_stack = stack;
  region.uc_link = &caller;
  next_call = call;
  makecontext(&region, [] { next_call.function(next_call.argument); }, 0);
  swapcontext(&caller, &region);
}

}  // namespace

void read_stack_setting(const gantry_services& services) {
  is_size_given = services.setting_text("OMP_STACKSIZE") != nullptr;
}

size_t thread_stack_bytes() {
  const size_t promised = promised_bytes();
  return std::max(default_thread_bytes(), promised != 0 ? promised + kSpareBytes : 0);
}

RegionStack::~RegionStack() {
  if (memory_ != nullptr) {
    munmap(memory_, bytes_);
  }
}

Status RegionStack::map(size_t bytes) {
  const size_t total = kGuardBytes + align_up(bytes + kSpareBytes, kGuardBytes);
  void* memory = mmap(nullptr, total, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | MAP_STACK, -1, 0);
  if (memory == MAP_FAILED) {
    return error(GANTRY_ERROR_FAILED,
                 "cannot map the {} bytes of stack that OMP_STACKSIZE asks for: {}", bytes,
                 std::strerror(errno));
  }
  mprotect(memory, kGuardBytes, PROT_NONE);
  memory_ = memory;
  bytes_ = total;
  return {};
}

Status RegionStack::run(void (*function)(void*), void* argument) {
  const size_t promised = promised_bytes();
  if (promised == 0 || bytes_left() >= promised) [[likely]] {
    function(argument);
    return {};
  }
  if (memory_ == nullptr) {
    GANTRY_TRY(map(promised));
  }
  call_on({.ss_sp = memory_, .ss_size = bytes_}, {function, argument});
  return {};
}

}  // namespace gantry::host
