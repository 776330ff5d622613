// Signals. Every memory order is treated as the strongest, since a relaxed access and a fence of
// the program's own, which cannot be seen from here, would be just as good.
#include <algorithm>
#include <span>

#include "simulators/hsa/api/call.h"

namespace gantry::sim::hsa {
namespace {

constexpr uint32_t kEarlyReturnOdds = 16;
constexpr uint64_t kLongestWaitTicks = uint64_t{24} * 3600 * kSystemTicksPerSecond;

Counter signals_created("signals-created");

hsa_status_t create(Call& call, int64_t value, uint32_t consumer_count,
                    const hsa_agent_t* consumers, bool gpu_only, hsa_signal_t* out) {
  if (out == nullptr || (consumer_count != 0 && consumers == nullptr)) {
    return HSA_STATUS_ERROR_INVALID_ARGUMENT;
  }
  bool host_consumes = consumer_count == 0;
  for (hsa_agent_t consumer : std::span(consumers, consumer_count)) {
    const Agent* agent = call->agents.find(consumer);
    if (agent == nullptr) {
      return HSA_STATUS_ERROR_INVALID_AGENT;
    }
    host_consumes |= !agent->is_gpu();
  }
  signals_created.add();
  SignalRef signal = call->create_signal(value);
  signal->gpu_only = gpu_only || !host_consumes;
  *out = {signal->handle};
  return HSA_STATUS_SUCCESS;
}

int64_t observe_on_host(Call& call, const Signal& signal) {
  call->order.host().merge(signal.knowledge);
  return signal.value;
}

int64_t load(Call& call, hsa_signal_t handle) {
  int64_t value = observe_on_host(call, *call->signal(handle, call.name()));
  call.yield_to_devices();
  return value;
}

void store(Call& call, hsa_signal_t handle, int64_t value) {
  SignalRef signal = call->signal(handle, call.name());
  if (signal->doorbell_of != nullptr) {
    signal->doorbell_of->ring_doorbell(value);
    return;
  }
  signal->check_store(value, call->order);
  signal->set(value, call->order.host());
}

// Returns the old value.
template <class Update>
int64_t modify(Call& call, hsa_signal_t handle, Update update) {
  SignalRef signal = call->signal(handle, call.name());
  int64_t old = observe_on_host(call, *signal);
  signal->set(update(static_cast<uint64_t>(old)), call->order.host());
  return old;
}

// Returns the first of `watches` that holds; their end if the time ran out first.
std::list<Watch>::iterator wait_for_any(Call& call, std::list<Watch>& watches,
                                        std::condition_variable& wake, uint64_t timeout) {
  auto find = [&] { return std::ranges::find_if(watches, &Watch::holds); };
  if (find() == watches.end()) {
    call->pace.begin_waiting();
    wake.wait_for(call.lock(), std::chrono::nanoseconds(std::min(timeout, kLongestWaitTicks)),
                  [&] { return find() != watches.end(); });
    call->pace.end_waiting();
  }
  return find();
}

// An active wait sleeps too: spinning would only take the processor from the simulated GPU.
int64_t wait(Call& call, hsa_signal_t handle, Condition condition, uint64_t timeout) {
  SignalRef signal = call->signal(handle, "a wait");
  if (!call->random.one_in(kEarlyReturnOdds)) {
    std::condition_variable wake;
    std::list<Watch> watches;
    watches.emplace_back(signal, condition, wake);
    wait_for_any(call, watches, wake, timeout);
  }
  return observe_on_host(call, *signal);
}

// A run of loads and waits on one signal counts as one call, since its length is a matter of
// timing.
template <class Body>
int64_t enter_wait(const char* name, hsa_signal_t handle, Body body) {
  int64_t value = Call::repeats_poll(handle) ? enter<Counter::Kind::kEvent>("repeated-waits", body)
                                             : enter(name, body);
  Call::remember_poll(handle);
  return value;
}

}  // namespace

GANTRY_HSA_EXPORT hsa_status_t hsa_signal_create(hsa_signal_value_t initial_value,
                                                 uint32_t num_consumers,
                                                 const hsa_agent_t* consumers,
                                                 hsa_signal_t* signal) {
  return enter(__func__, [&](Call& call) {
    return create(call, initial_value, num_consumers, consumers, false, signal);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_signal_create(hsa_signal_value_t initial_value,
                                                     uint32_t num_consumers,
                                                     const hsa_agent_t* consumers,
                                                     uint64_t attributes, hsa_signal_t* signal) {
  return enter(__func__, [&](Call& call) {
    bool gpu_only = (attributes & HSA_AMD_SIGNAL_AMD_GPU_ONLY) != 0;
    return create(call, initial_value, gpu_only ? 0 : num_consumers, consumers, gpu_only, signal);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_signal_destroy(hsa_signal_t signal) {
  return enter(__func__, [&](Call& call) {
    SignalRef found = call->find_signal(signal);
    if (found == nullptr || found->doorbell_of != nullptr) {
      return signal.handle == 0 ? HSA_STATUS_ERROR_INVALID_ARGUMENT
                                : HSA_STATUS_ERROR_INVALID_SIGNAL;
    }
    found->check_destruction(call->order);
    call->signals.erase(signal.handle);
    return HSA_STATUS_SUCCESS;
  });
}

#define GANTRY_SIGNAL_READS(order)                                                             \
  GANTRY_HSA_EXPORT hsa_signal_value_t hsa_signal_load_##order(hsa_signal_t signal) {          \
    return enter_wait(__func__, signal, [&](Call& call) { return load(call, signal); });       \
  }                                                                                            \
  GANTRY_HSA_EXPORT hsa_signal_value_t hsa_signal_wait_##order(                                \
      hsa_signal_t signal, hsa_signal_condition_t condition, hsa_signal_value_t compare_value, \
      uint64_t timeout_hint, hsa_wait_state_t /*wait_state_hint*/) {                           \
    return enter_wait(__func__, signal, [&](Call& call) {                                      \
      return wait(call, signal, {condition, compare_value}, timeout_hint);                     \
    });                                                                                        \
  }
GANTRY_SIGNAL_READS(relaxed)
GANTRY_SIGNAL_READS(scacquire)

#define GANTRY_SIGNAL_STORE(name)                                              \
  GANTRY_HSA_EXPORT void name(hsa_signal_t signal, hsa_signal_value_t value) { \
    enter(__func__, [&](Call& call) { store(call, signal, value); });          \
  }
GANTRY_SIGNAL_STORE(hsa_signal_store_relaxed)
GANTRY_SIGNAL_STORE(hsa_signal_store_screlease)
GANTRY_SIGNAL_STORE(hsa_signal_silent_store_relaxed)
GANTRY_SIGNAL_STORE(hsa_signal_silent_store_screlease)

#define GANTRY_SIGNAL_ARITHMETIC(name, Operator)                                                 \
  GANTRY_HSA_EXPORT void name(hsa_signal_t signal, hsa_signal_value_t value) {                   \
    enter(__func__, [&](Call& call) {                                                            \
      modify(call, signal, [&](uint64_t old) { return std::Operator<uint64_t>()(old, value); }); \
    });                                                                                          \
  }
#define GANTRY_SIGNAL_UPDATES(order)                                                           \
  GANTRY_SIGNAL_ARITHMETIC(hsa_signal_add_##order, plus)                                       \
  GANTRY_SIGNAL_ARITHMETIC(hsa_signal_subtract_##order, minus)                                 \
  GANTRY_SIGNAL_ARITHMETIC(hsa_signal_and_##order, bit_and)                                    \
  GANTRY_SIGNAL_ARITHMETIC(hsa_signal_or_##order, bit_or)                                      \
  GANTRY_SIGNAL_ARITHMETIC(hsa_signal_xor_##order, bit_xor)                                    \
  GANTRY_HSA_EXPORT hsa_signal_value_t hsa_signal_exchange_##order(hsa_signal_t signal,        \
                                                                   hsa_signal_value_t value) { \
    return enter(__func__, [&](Call& call) {                                                   \
      return modify(call, signal, [&](int64_t) { return value; });                             \
    });                                                                                        \
  }                                                                                            \
  GANTRY_HSA_EXPORT hsa_signal_value_t hsa_signal_cas_##order(                                 \
      hsa_signal_t signal, hsa_signal_value_t expected, hsa_signal_value_t value) {            \
    return enter(__func__, [&](Call& call) {                                                   \
      return modify(call, signal, [&](int64_t old) { return old == expected ? value : old; }); \
    });                                                                                        \
  }
GANTRY_SIGNAL_UPDATES(relaxed)
GANTRY_SIGNAL_UPDATES(scacquire)
GANTRY_SIGNAL_UPDATES(screlease)
GANTRY_SIGNAL_UPDATES(scacq_screl)

GANTRY_HSA_EXPORT uint32_t hsa_amd_signal_wait_any(uint32_t signal_count, hsa_signal_t* signals,
                                                   hsa_signal_condition_t* conds,
                                                   hsa_signal_value_t* values,
                                                   uint64_t timeout_hint,
                                                   hsa_wait_state_t /*wait_hint*/,
                                                   hsa_signal_value_t* satisfying_value) {
  return enter(__func__, [&](Call& call) -> uint32_t {
    std::condition_variable wake;
    std::list<Watch> watches;
    for (uint32_t index = 0; index < signal_count; ++index) {
      watches.emplace_back(call->signal(signals[index], call.name()),
                           Condition{conds[index], values[index]}, wake);
    }
    auto found = wait_for_any(call, watches, wake, timeout_hint);
    if (found == watches.end()) {
      return UINT32_MAX;
    }
    int64_t value = observe_on_host(call, found->signal());
    if (satisfying_value != nullptr) {
      *satisfying_value = value;
    }
    return std::distance(watches.begin(), found);
  });
}

GANTRY_HSA_EXPORT hsa_status_t hsa_amd_signal_async_handler(hsa_signal_t signal,
                                                            hsa_signal_condition_t cond,
                                                            hsa_signal_value_t value,
                                                            hsa_amd_signal_handler handler,
                                                            void* arg) {
  return enter(__func__, [&](Call& call) {
    SignalRef found = call->find_signal(signal);
    if (found == nullptr || found->gpu_only) {
      return HSA_STATUS_ERROR_INVALID_SIGNAL;
    }
    if (handler == nullptr) {
      return HSA_STATUS_ERROR_INVALID_ARGUMENT;
    }
    call->callbacks.add_handler(found, {cond, value}, handler, arg);
    return HSA_STATUS_SUCCESS;
  });
}

}  // namespace gantry::sim::hsa
