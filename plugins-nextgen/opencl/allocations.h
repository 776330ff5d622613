// Live allocations, by address. OpenCL needs to be told which of them a kernel may reach, and names
// a place in a buffer by its handle and an offset.
//
// Any thread may call anything here.
#pragma once

#include <atomic>
#include <map>
#include <optional>
#include <shared_mutex>

#include "gantry/plugin.h"
#include "plugins-nextgen/opencl/loader.h"
#include "support/address_range.h"

namespace gantry::opencl {

// That of OpenCL's largest type, which is all that a driver need give. Asked for more, some fail
// and some give less.
constexpr size_t kDriversAlignment = 128;

// How memory is had from the driver. The first that a device has is its default.
enum class Strategy { kUsm, kSvm, kBuffers };

struct Allocation {
  AddressRange range;  // as the driver gave it, with any padding for alignment
  gantry_memory_kind kind;
  Strategy strategy;
  cl_mem buffer;  // null unless the strategy is kBuffers
};

class Allocations {
 public:
  void add(const Allocation& allocation);
  void remove(const Allocation& allocation);
  // The one that holds the address.
  std::optional<Allocation> find(const void* address) const;

  // It rises with every change.
  uint64_t version() const { return version_; }
  // Appends the address of each that has this strategy.
  void list(Strategy strategy, std::vector<void*>& addresses) const;

 private:
  mutable std::shared_mutex mutex_;
  std::map<uintptr_t, Allocation> by_end_;
  std::atomic<uint64_t> version_ = 0;
};

}  // namespace gantry::opencl
