// The host's virtual memory, as far as every simulator needs to handle it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simulators/common/report.h"

namespace gantry::sim {

inline constexpr Rule kHostTouchedDeviceMemory{
    "host-touched-device-memory", "The host does not read or write through a device's addresses."};

// The addresses that stand for device memory. Nothing is ever mapped there, and a host access to
// one stops the program. Each simulator in a process has its own.
struct DeviceWindow {
  uint64_t begin;
  uint64_t end;

  // The first use reserves the window, unless it is given a start that no process can map.
  static const DeviceWindow& get(uint64_t unmappable_start = 0);
  bool contains(uint64_t address) const { return address >= begin && address < end; }
};

bool host_has_mapped(uint64_t address, size_t size);
// Whether the page could be read, or written, without a signal.
bool host_allows(uint64_t page, bool writes);

}  // namespace gantry::sim
