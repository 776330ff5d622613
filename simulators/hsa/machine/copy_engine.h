// Copies, and the engines that carry them out. The machine's lock guards all of it.
#pragma once

#include "simulators/hsa/machine/memory.h"
#include "simulators/hsa/machine/signal.h"
#include "simulators/hsa/machine/worker.h"

namespace gantry::sim::hsa {

// What a copy moves: `slices` times `rows` runs of `width` bytes.
struct Transfer {
  struct Side {
    uint64_t address;
    uint64_t row_pitch = 0;
    uint64_t slice_pitch = 0;
    AllocationRef allocation;  // null for ordinary host memory

    std::byte* locate(uint64_t inside) const;
  };

  Side to;
  Side from;
  uint64_t width;
  uint64_t rows = 1;
  uint64_t slices = 1;

  // Finds both allocations, and stops the program unless `gpus` may use them. The host's own
  // copies, for which `gpus` is empty, need no grant and no pinning.
  void resolve(const Memory& memory, GpuSet gpus, bool xnack);
  void record(const Accessor& accessor) const;
  // Needs no lock.
  void move_bytes() const;

 private:
  void resolve_side(Side& side, const char* role, const Memory& memory, GpuSet gpus,
                    bool xnack) const;
  uint64_t extent(const Side& side) const;
  template <class Visit>
  void for_each_run(Visit visit) const;
};

class CopyEngine : public Worker {
 public:
  CopyEngine(Order& order, Pace& pace, Random random);

  void submit(const Transfer& transfer, const std::vector<SignalRef>& dependencies,
              const SignalRef& completion);
  // A copy here that still waits for `signal`; null if there is none.
  const Operation* find_waiting_for(const Signal& signal) const;

 private:
  struct Copy {
    Transfer transfer;
    Accessor accessor;
    std::list<Watch> dependencies;
    SignalRef completion;
    Hold hold;
    bool fails;
    std::vector<std::byte> source_start;  // as it was when submitted, if it had to be final by then
  };

  void step(Lock& lock) override;
  void run(Copy& copy, Lock& lock);

  Order& order_;
  Pace& pace_;
  std::list<Copy> copies_;
};

}  // namespace gantry::sim::hsa
