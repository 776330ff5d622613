// The memory that a program allocates itself on one device, or on the host by the host's number.
//
// It is on record so that a wrong pointer gets a message instead of corrupting something. Any
// thread may call anything here.
#pragma once

#include <absl/container/btree_map.h>

#include "plugins-nextgen/common/devices/device.h"
#include "runtime/observers/leak_report.h"
#include "runtime/process/call_site.h"
#include "support/address_range.h"
#include "support/system/fork.h"

namespace gantry {

inline bool is_on_host(gantry_memory_kind kind) {
  return kind == GANTRY_MEMORY_PINNED || kind == GANTRY_MEMORY_COHERENT;
}

class UserMemory final : public LeakSource {
 public:
  // Null is the host.
  static UserMemory& of(Device* device);
  explicit UserMemory(Device& device) : UserMemory(&device) {}

  Result<void*> allocate(size_t bytes, gantry_memory_kind kind, size_t least_alignment = 1);
  Status free(void* address, gantry_memory_kind kind);
  bool owns(const void* address) { return kind_of(address).has_value(); }
  std::optional<gantry_memory_kind> kind_of(const void* address);

  // Fails if the range cannot be memory of the device.
  Status check(AddressRange range);
  // Whether it lies in device memory of ours, mapped or allocated, and not in memory that the host
  // has.
  bool is_on_device(uintptr_t address);
  // Whether kernels can use the range by that address.
  bool is_accessible(AddressRange range);

  void list_leaks(std::vector<Leak>& leaks) override;

 private:
  struct Allocation {
    AddressRange range;
    Allocator::Block block;
    gantry_memory_kind kind;
    const CallSite* made_by;
  };

  explicit UserMemory(Device* device);
  std::optional<Allocation> find(uintptr_t address);
  Status explain_bad_free(void* address, gantry_memory_kind kind);
  Status check_foreign(AddressRange range);

  Device* const device_;
  const pid_t process_;
  ForkSafeMutex mutex_;
  // By the range's beginning. An empty one at zero stops the tree from freeing its root whenever
  // the program has freed everything.
  absl::btree_map<uintptr_t, Allocation> allocations_;
};

}  // namespace gantry
