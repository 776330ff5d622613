// Atomics that a GPU has no instruction for: on a complex number, a wide integer or an object that
// is not aligned to its size. Each takes one of a table of locks, chosen by the object's address.
#include "device/base/base.h"

namespace gantry::device {
namespace {

constexpr uint32_t kAtomicLocks = 509;
// Zero, or the number of the thread that holds it, plus one.
uint64_t atomic_locks[kAtomicLocks];

class AtomicLock {
 public:
  explicit AtomicLock(const void* object)
      : word_(&atomic_locks[reinterpret_cast<uintptr_t>(object) / 4 % kAtomicLocks]) {}

  // Also true if the caller holds it already.
  bool try_lock() const {
    uint64_t self = uint64_t{flat_block_in_grid()} * kMaxBlockThreads + flat_thread_in_block() + 1;
    uint64_t found = atomic_load<Scope::kDevice>(word_);
    if (found == 0) {
      found = atomic_compare_swap<Scope::kDevice>(word_, uint64_t{0}, self);
    }
    fence(Scope::kDevice);
    return found == 0 || found == self;
  }

  void unlock() const {
    fence(Scope::kDevice);
    atomic_store<Scope::kDevice>(word_, uint64_t{0});
  }

  // Lanes in lockstep leave a loop together, so the lock is released inside the loop that waits for
  // it. The compiler would take that apart if it could see what ends the loop.
  template <class Work>
  GANTRY_INLINE void hold_for(Work work) const {
    for (uint32_t is_done = 0; pin_here(is_done) == 0;) {
      if (try_lock()) {
        work();
        unlock();
        is_done = 1;
      } else {
        pause();
      }
    }
  }

 private:
  uint64_t* word_;
};

bool swap_if_equal(size_t bytes, void* object, void* expected, const void* desired) {
  bool is_equal = true;
  for (size_t i = 0; i < bytes; ++i) {
    is_equal = is_equal && static_cast<char*>(object)[i] == static_cast<char*>(expected)[i];
  }
  __builtin_memcpy(is_equal ? object : expected, is_equal ? desired : object, bytes);
  return is_equal;
}

}  // namespace

// The compiler has these names as builtins, so they go by their linker names. Every ordering is
// served as the strongest.
[[gnu::weak]] void load_object(size_t bytes, void* object, void* value, int) asm("__atomic_load");
[[gnu::weak]] void store_object(size_t bytes, void* object, void* value, int) asm("__atomic_store");
[[gnu::weak]] void exchange_object(size_t bytes, void* object, void* value, void* old,
                                   int) asm("__atomic_exchange");
[[gnu::weak]] bool compare_exchange_object(size_t bytes, void* object, void* expected,
                                           void* desired, int,
                                           int) asm("__atomic_compare_exchange");

void load_object(size_t bytes, void* object, void* value, int) {
  AtomicLock(object).hold_for([&] { __builtin_memcpy(value, object, bytes); });
}

void store_object(size_t bytes, void* object, void* value, int) {
  AtomicLock(object).hold_for([&] { __builtin_memcpy(object, value, bytes); });
}

void exchange_object(size_t bytes, void* object, void* value, void* old, int) {
  AtomicLock(object).hold_for([&] {
    for (size_t i = 0; i < bytes; ++i) {
      char before = static_cast<char*>(object)[i];
      static_cast<char*>(object)[i] = static_cast<char*>(value)[i];
      static_cast<char*>(old)[i] = before;
    }
  });
}

bool compare_exchange_object(size_t bytes, void* object, void* expected, void* desired, int, int) {
  bool swapped = false;
  AtomicLock(object).hold_for([&] { swapped = swap_if_equal(bytes, object, expected, desired); });
  return swapped;
}

// For a caller that is sure to try again until it succeeds. One whose value was stale keeps the
// lock meanwhile, or among thousands of threads almost every attempt would be stale.
extern "C" [[gnu::noinline]] bool __gantry_try_atomic_update(size_t bytes, void* object,
                                                             void* expected, void* desired, int,
                                                             int) {
  const AtomicLock lock(object);
  bool swapped = false;
  if (!lock.try_lock()) {
    pause();
  } else if (swap_if_equal(bytes, object, expected, desired)) {
    lock.unlock();
    swapped = true;
  }
  return swapped;
}

}  // namespace gantry::device
