// Everything that exists between the first hsa_init and the last hsa_shut_down.
// The machine's lock guards all of it.
#pragma once

#include <unordered_map>

#include "simulators/hsa/machine/callbacks.h"
#include "simulators/hsa/machine/copy_engine.h"
#include "simulators/hsa/machine/queue.h"

namespace gantry::sim::hsa {

struct Reader {
  std::vector<std::byte> image;
  std::optional<Bytes> lent;  // the program's bytes, which ROCr would use rather than copy
};

struct Executable {
  bool frozen = false;
  std::vector<std::shared_ptr<CodeObject>> objects;
  std::vector<std::shared_ptr<Reader>> readers;
  Definitions definitions;
};

class Machine {
 public:
  explicit Machine(Platform described);

  // Ends every thread, and gives back the memory.
  void shut_down(Lock& lock);

  Random new_random() { return {options().seed, ++random_streams_}; }
  // Unique in the process, so that a handle from before a shut-down is never taken for a new one.
  static uint64_t new_handle();

  SignalRef create_signal(int64_t value);
  // Null for a handle that is not a signal's.
  SignalRef find_signal(hsa_signal_t handle) const;
  // Stops the program for such a handle, naming `user`.
  SignalRef signal(hsa_signal_t handle, std::string_view user) const;

  Queue* find_queue(const hsa_queue_t* handle) const;
  Executable* find_executable(hsa_executable_t handle);
  // The kernel of a frozen executable whose descriptor is at `address`; null if there is none.
  const Symbol* find_kernel(uint64_t address) const;

  // Engine `number` of an agent, made when it is first needed.
  CopyEngine& copy_engine(const Agent& agent, unsigned number);
  const Operation* find_copy_waiting_for(const Signal& signal) const;

  const Platform platform;
  const Agents agents;
  Random random;  // for choices made on the program's threads
  Order order;
  Pace pace;
  Memory memory;
  KernargLedger kernarg_ledger;
  Callbacks callbacks;
  bool profiles_copies = false;

  std::unordered_map<uint64_t, SignalRef> signals;
  std::map<const hsa_queue_t*, std::unique_ptr<Queue>> queues;
  std::map<uint64_t, std::shared_ptr<Reader>> readers;
  std::map<uint64_t, Executable> executables;
  std::unordered_map<uint64_t, const Symbol*>
      symbols;  // by their handles, which are their addresses
  std::unordered_map<uint64_t, const Symbol*> kernels;  // by the addresses of their descriptors

 private:
  uint64_t random_streams_ = 1;
  std::map<std::pair<const Agent*, unsigned>, std::unique_ptr<CopyEngine>> copy_engines_;
};

}  // namespace gantry::sim::hsa
