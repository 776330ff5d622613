// All of the memory that devices can reach.
//
// Host and shared memory is ordinary pages. Device memory has addresses that cannot be
// mapped, so the host faults on them, and keeps its bytes elsewhere.
#pragma once

#include <map>
#include <memory>
#include <set>
#include <string>

#include "simulators/common/virtual_memory.h"
#include "simulators/level_zero/memory/mapping.h"
#include "simulators/level_zero/object.h"

namespace gantry::sim::ze {

enum class MemoryKind { kHost, kDevice, kShared };

const DeviceWindow& device_window();

// No two have addresses in the same page.
struct Allocation : Object {
  bool holds(uint64_t start, uint64_t count) const {
    return start >= address && start - address <= bytes && count <= bytes - (start - address);
  }
  std::byte* storage_of(uint64_t inside) const { return storage + (inside - address); }
  std::string describe() const;

  MemoryKind kind = MemoryKind::kDevice;
  const Context* context = nullptr;
  Device* device = nullptr;  // null for host memory, and perhaps for shared
  std::string variable;      // the name, if it is a module's global
  uint64_t address = 0;
  uint64_t bytes = 0;
  uint64_t id = 0;
  std::byte* storage = nullptr;
  Mapping mapping;
  std::set<const Device*> resident_on;  // by zeContextMakeMemoryResident
};

class AddressSpace {
 public:
  explicit AddressSpace(const Platform& platform);

  // Null if there is no room. The bytes are zero.
  std::shared_ptr<Allocation> allocate(MemoryKind kind, const Context& context, Device* device,
                                       uint64_t bytes, uint64_t alignment);
  void free(Allocation& allocation);
  std::vector<Allocation*> allocations_of(const Context& context) const;

  // The one that holds this byte, or null.
  Allocation* find(uint64_t address) const;
  // Where a stray address lies, for a message.
  std::string describe(uint64_t address) const;

  // Stops the program unless `device`, in `context`, may touch the allocation. `who` is touching
  // it.
  void check_owner(const Allocation& allocation, const Context& context, const Device& device,
                   std::string_view who) const;

 private:
  // Zero if there is no room.
  uint64_t next_device_address(uint64_t bytes, uint64_t alignment);

  const Platform& platform_;
  std::map<uint64_t, std::shared_ptr<Allocation>> allocations_;
  uint64_t next_address_;
  uint64_t last_id_ = 0;
};

bool can_access_peer(const Platform& platform, const Device& device, const Device& peer);

}  // namespace gantry::sim::ze
