#include "simulators/hsa/machine/machine.h"

#include "simulators/hsa/rules.h"

namespace gantry::sim::hsa {

Machine::Machine(Platform described)
    : platform(std::move(described)),
      agents(platform),
      random(options().seed, 0),
      memory(platform, order),
      callbacks(order, pace, Random(options().seed, 1)) {}

void Machine::shut_down(Lock& lock) {
  // A callback may still create or destroy the others.
  callbacks.stop(lock);
  for (auto& [handle, queue] : queues) {
    queue->inactivate(lock);
  }
  for (auto& [name, engine] : copy_engines_) {
    engine->stop(lock);
  }
  queues.clear();
  copy_engines_.clear();
  kernels.clear();
  symbols.clear();
  executables.clear();
  readers.clear();
  signals.clear();
  memory.free_all();
}

uint64_t Machine::new_handle() {
  static constinit uint64_t last = 0x5100'0000'0000'0000;
  return last += 64;
}

SignalRef Machine::create_signal(int64_t value) {
  auto created = std::make_shared<Signal>(Signal{new_handle(), value});
  signals.emplace(created->handle, created);
  return created;
}

SignalRef Machine::find_signal(hsa_signal_t handle) const {
  auto found = signals.find(handle.handle);
  return found != signals.end() ? found->second : nullptr;
}

SignalRef Machine::signal(hsa_signal_t handle, std::string_view user) const {
  if (SignalRef found = find_signal(handle)) {
    return found;
  }
  broken(kInvalidHandle, "{} was given {:#x}, which is not a signal", user, handle.handle);
  return std::make_shared<Signal>();
}

Queue* Machine::find_queue(const hsa_queue_t* handle) const {
  auto found = queues.find(handle);
  return found != queues.end() ? found->second.get() : nullptr;
}

Executable* Machine::find_executable(hsa_executable_t handle) {
  auto found = executables.find(handle.handle);
  return found != executables.end() ? &found->second : nullptr;
}

const Symbol* Machine::find_kernel(uint64_t address) const {
  auto found = kernels.find(address);
  return found != kernels.end() ? found->second : nullptr;
}

CopyEngine& Machine::copy_engine(const Agent& agent, unsigned number) {
  std::unique_ptr<CopyEngine>& engine = copy_engines_[{&agent, number}];
  if (engine == nullptr) {
    engine = std::make_unique<CopyEngine>(order, pace, new_random());
  }
  return *engine;
}

const Operation* Machine::find_copy_waiting_for(const Signal& signal) const {
  // Whatever waits for a signal watches it, so the engines rarely need to be searched.
  if (signal.watches.empty()) {
    return nullptr;
  }
  for (const auto& [name, engine] : copy_engines_) {
    if (const Operation* copy = engine->find_waiting_for(signal)) {
      return copy;
    }
  }
  return nullptr;
}

}  // namespace gantry::sim::hsa
