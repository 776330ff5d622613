#include "simulators/hsa/api/call.h"

#include <pthread.h>

#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint32_t kPollHurryOdds = 4;

constinit thread_local uint64_t polled_signal = 0;

struct Runtime {
  // What little a machine holds after its shut-down is kept, because a wait or a callback may still
  // be inside it.
  std::deque<Machine> machines;
  unsigned references = 0;
  bool is_child = false;  // of any process that had loaded us
};

// Never destroyed: programs offload from their exit handlers.
Runtime& runtime() {
  static auto* const kRuntime = new Runtime;
  return *kRuntime;
}

bool inherited_machine() {
  return runtime().is_child && runtime().references != 0;
}

[[gnu::destructor]] void print_stats() {
  if (!runtime().is_child && options().stats) {
    Counter::print_all();
  }
}

}  // namespace

Call::Call(Counter& counter) : name_(counter.name()), fails_(counter.add_and_check_failure()) {
  polled_signal = 0;
  // The lock may have been held by a thread that the child does not have.
  if (inherited_machine()) {
    broken(kUsedAfterFork, "a child process called {}", name_);
    return;
  }
  lock_ = Lock(machine_mutex());
  machine_ = runtime().references != 0 ? &runtime().machines.back() : nullptr;
}

hsa_status_t Call::refusal() const {
  if (!lock_.owns_lock()) {
    return HSA_STATUS_ERROR;
  }
  if (fails_) {
    return HSA_STATUS_ERROR_OUT_OF_RESOURCES;
  }
  return machine_ != nullptr ? HSA_STATUS_SUCCESS : HSA_STATUS_ERROR_NOT_INITIALIZED;
}

bool Call::admit() const {
  if (fails_) {
    stop(fmt::format("{} returns no status, so it cannot be made to fail", name_));
  }
  if (lock_.owns_lock() && machine_ == nullptr) {
    broken(kInvalidHandle, "{} was called while the runtime is shut down", name_);
  }
  return machine_ != nullptr;
}

bool Call::repeats_poll(hsa_signal_t signal) {
  return polled_signal == signal.handle;
}

void Call::remember_poll(hsa_signal_t signal) {
  polled_signal = signal.handle;
}

void Call::yield_to_devices() {
  if (machine_->random.one_in(kPollHurryOdds)) {
    machine_->pace.hurry();
    Unlocked unlocked(lock_);
    std::this_thread::yield();
  }
}

hsa_status_t Call::start_runtime() {
  if (hsa_status_t status = refusal();
      status != HSA_STATUS_SUCCESS && status != HSA_STATUS_ERROR_NOT_INITIALIZED) {
    return status;
  }
  [[maybe_unused]] static const int kWatchesForks =
      pthread_atfork(nullptr, nullptr, [] { runtime().is_child = true; });
  if (runtime().references++ == 0) {
    runtime().is_child = false;
    runtime().machines.emplace_back(value_or_stop(Platform::read(options())));
  }
  return HSA_STATUS_SUCCESS;
}

hsa_status_t Call::stop_runtime() {
  if (--runtime().references == 0) {
    machine_->shut_down(lock_);
  }
  return HSA_STATUS_SUCCESS;
}

}  // namespace gantry::sim::hsa
