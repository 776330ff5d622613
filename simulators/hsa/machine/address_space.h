// The host's virtual memory, as far as the simulator needs to handle it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simulators/hsa/isa/global_memory.h"

namespace gantry::sim::hsa {

// Pages that are committed when touched, and not inherited by a child process. An unused page
// follows them, so that running off the end does not land in another allocation.
class Pages {
 public:
  Pages() = default;
  // Leaves data() null if the system refuses.
  explicit Pages(size_t size);
  Pages(Pages&& other) noexcept;
  Pages& operator=(Pages&& other) noexcept;
  ~Pages();

  std::byte* data() const { return data_; }

 private:
  std::byte* data_ = nullptr;
  size_t size_ = 0;
};

// The addresses that stand for device memory and for the aliases of locked ranges. Nothing is ever
// mapped there, and a host access to one stops the program.
struct DeviceWindow {
  uint64_t begin;
  uint64_t end;

  // Reserves the window on first use.
  static const DeviceWindow& get();
  bool contains(uint64_t address) const { return address >= begin && address < end; }
};

bool host_has_mapped(uint64_t address, size_t size);
// Whether the page could be touched in this way without a signal.
bool host_allows(uint64_t page, Access access);

}  // namespace gantry::sim::hsa
