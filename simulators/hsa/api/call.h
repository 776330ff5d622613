// What every entry point does first: count the call, take the machine's lock, and refuse the call
// if the runtime is not there or --fail names it.
#pragma once

#include <cstring>
#include <string_view>

#include "simulators/common/counter.h"
#include "simulators/hsa/api/version.h"
#include "simulators/hsa/machine/machine.h"

// The declarations in the HSA headers would leave these hidden.
#define GANTRY_HSA_EXPORT extern "C" [[gnu::visibility("default")]]

namespace gantry::sim::hsa {

class Call {
 public:
  explicit Call(Counter& counter);

  // What a function that returns a status must return instead of running.
  hsa_status_t refusal() const;
  // For the other functions: stops the program, or says whether to run.
  bool admit() const;

  const char* name() const { return name_; }
  Machine& machine() const { return *machine_; }
  Machine* operator->() const { return machine_; }
  Lock& lock() { return lock_; }

  // Calls the program's `visit` for each item, without the lock, until it returns anything but
  // success.
  template <class Items, class Visit>
  hsa_status_t iterate(const Items& items, Visit visit) {
    Unlocked unlocked(lock_);
    for (const auto& item : items) {
      if (hsa_status_t status = visit(item); status != HSA_STATUS_SUCCESS) {
        return status;
      }
    }
    return HSA_STATUS_SUCCESS;
  }

  // A program that keeps looking at something is waiting for it. This may let go of the lock.
  void yield_to_devices();

  // Whether this thread's last call loaded or waited for `signal`, as remember_poll noted.
  static bool repeats_poll(hsa_signal_t signal);
  static void remember_poll(hsa_signal_t signal);

  // hsa_init and hsa_shut_down.
  hsa_status_t start_runtime();
  hsa_status_t stop_runtime();

 private:
  const char* name_;
  bool fails_;
  Lock lock_;  // not held in a forked child
  Machine* machine_ = nullptr;
};

// Runs `body(call)` as the entry point `name`.
template <Counter::Kind kKind = Counter::Kind::kCall, class Body>
auto enter(const char* name, Body body) {
  static Counter counter(name, kKind);
  Call call(counter);
  using Returned = decltype(body(call));
  if constexpr (std::is_same_v<Returned, hsa_status_t>) {
    hsa_status_t refusal = call.refusal();
    return refusal != HSA_STATUS_SUCCESS ? refusal : body(call);
  } else {
    return call.admit() ? body(call) : Returned();
  }
}

// Answers a get_info call. T is always spelt out, because the caller's buffer has exactly its size.
template <class T>
hsa_status_t answer(void* out, const std::type_identity_t<T>& value) {
  std::memcpy(out, &value, sizeof(T));
  return HSA_STATUS_SUCCESS;
}

// Fills all `size` bytes, padding with zeros.
inline hsa_status_t answer_text(void* out, size_t size, std::string_view text) {
  std::memset(out, 0, size);
  text.copy(static_cast<char*>(out), size);
  return HSA_STATUS_SUCCESS;
}

}  // namespace gantry::sim::hsa
