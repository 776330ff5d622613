// One GPU, as its queues see it. The driver's lock guards it. Whatever touches memory throws a
// Fault if the GPU may not.
#pragma once

#include <hsa/amd_hsa_signal.h>

#include <atomic>

#include "simulators/hsa/isa/grid.h"
#include "simulators/hsa/kfd/code_cache.h"
#include "simulators/hsa/kfd/events.h"
#include "simulators/hsa/kfd/memory.h"

namespace gantry::sim::hsa::kfd {

struct Gpu {
  // The bytes from `address` on, up to `most`, that lie together.
  std::span<std::byte> locate(uint64_t address, uint64_t most, Access access) const;
  void read(uint64_t address, std::span<std::byte> bytes) const;
  void copy(uint64_t to, uint64_t from, uint64_t bytes) const;

  template <class T>
  T read(uint64_t address) const {
    T value;
    read(address, std::as_writable_bytes(std::span(&value, 1)));
    return value;
  }

  // A word that the host may be using too.
  template <class T>
  std::atomic_ref<T> word(uint64_t address, Access access = Access::kWrite) const {
    address -= address % sizeof(T);
    return std::atomic_ref(*reinterpret_cast<T*>(locate(address, sizeof(T), access).data()));
  }

  // A signal's handle is the address of its amd_signal_t.
  std::atomic_ref<int64_t> value_of(hsa_signal_t signal) const {
    return word<int64_t>(signal.handle + offsetof(amd_signal_t, value));
  }
  // Wakes whoever sleeps on the signal, if it is of the kind that has an event.
  void interrupt(hsa_signal_t signal) const;

  // The counter behind the GPU's timestamps.
  uint64_t ticks() const;

  const Platform& platform;
  const unsigned index;
  const Chip& chip;
  Memory& memory;
  Events& events;
  CodeCache code{};
  SpareWaves spare_waves{};
  // After a page fault, the driver takes all of the process's queues off that GPU.
  bool is_evicted = false;
};

}  // namespace gantry::sim::hsa::kfd
