// The host's virtual memory, as far as the simulator needs to handle it.
#pragma once

#include <cstddef>
#include <cstdint>

#include "simulators/common/virtual_memory.h"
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

}  // namespace gantry::sim::hsa
