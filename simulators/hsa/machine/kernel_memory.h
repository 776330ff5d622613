// Connects a running kernel to the machine's memory.
#pragma once

#include <span>

#include "simulators/hsa/machine/memory.h"

namespace gantry::sim::hsa {

// Where a kernel finds its own packet, and its queue's description.
constexpr uint64_t kLaunchPage = uint64_t{3} << 48;

class KernelMemory : public GlobalMemory {
 public:
  // The arguments must outlive this.
  KernelMemory(const Memory& memory, const Order& order, const Accessor& kernel, bool xnack,
               std::span<std::byte> launch_page);

  // These two need the machine's lock. Loads and stores must be made without it.
  void drop_stale_translations();
  void record_accesses();

  void check_atomic(uint64_t address, AtomicKind kind) const override;

 private:
  Mapping translate(uint64_t address, size_t size, Access access) override;
  Mapping translate_pageable(uint64_t address, size_t size, Access access) const;

  const Memory& memory_;
  const Order& order_;
  const Accessor& kernel_;
  bool xnack_;
  std::span<std::byte> launch_page_;
  uint64_t epoch_;
  std::map<uint64_t, AllocationRef> touched_;
};

}  // namespace gantry::sim::hsa
