// Every range of memory that a GPU can reach. The machine's lock guards it.
#pragma once

#include <map>
#include <memory>

#include "simulators/hsa/machine/access_history.h"
#include "simulators/hsa/machine/address_space.h"
#include "support/bytes.h"

namespace gantry::sim::hsa {

// Work in flight shares ownership, so that freeing too early cannot crash the simulator itself.
struct Allocation {
  enum class Kind { kPool, kLocked, kCode };

  Kind kind;
  const Pool* pool;  // for the other kinds, the pool whose properties it has
  uint64_t size;
  uint64_t address = 0;          // as devices know it
  std::byte* backing = nullptr;  // where the bytes really are
  GpuSet granted = 0;
  unsigned lock_count = 0;
  void* user_data = nullptr;
  Pages pages;
  AccessHistory history{pool->is_fine_grained()};
  Users users;

  uint64_t end() const { return address + size; }
  bool is_locked_in_place() const {
    return kind == Kind::kLocked && address == as_address(backing);
  }
  bool holds(uint64_t first, uint64_t bytes) const {
    return first >= address && first < end() && bytes <= end() - first;
  }
  std::byte* locate(uint64_t inside) const { return backing + (inside - address); }
  // Such as "the 64 bytes of device memory at 0x7f0000001000".
  std::string describe() const;
};
using AllocationRef = std::shared_ptr<Allocation>;

class Memory {
 public:
  Memory(const Platform& platform, Order& order);

  // Null if the pool is full.
  AllocationRef allocate(const Pool& pool, uint64_t size, Allocation::Kind kind);
  // Null if the range is not mapped. A range that is locked already is shared.
  AllocationRef lock(const Pool& pool, uint64_t host_address, uint64_t size, GpuSet gpus);
  // False if no lock begins at that address.
  bool unlock(uint64_t host_address);
  void free(Allocation& allocation);
  void grant(Allocation& allocation, GpuSet gpus);
  void free_all() { allocations_.clear(); }

  // The allocation that holds `address`; null if there is none.
  AllocationRef find(uint64_t address) const;
  // Also looks in the unused pages round each allocation.
  AllocationRef find_near(uint64_t address) const;
  AllocationRef find_lock(uint64_t host_address) const;
  // Whether each page of the range has bytes that are locked in place for the agent.
  bool opens_pages(uint64_t address, uint64_t size, const Agent& agent) const;

  uint64_t available(const Agent& agent) const;
  // Changes whenever an address may have stopped being reachable.
  uint64_t epoch() const { return epoch_; }

 private:
  uint64_t find_free_addresses(uint64_t size);

  const Platform& platform_;
  Order& order_;
  std::map<uint64_t, AllocationRef> allocations_;
  std::multimap<uint64_t, AllocationRef> locks_;  // by host address
  std::map<const Agent*, uint64_t> used_;
  uint64_t next_address_;
  uint64_t epoch_ = 0;
};

}  // namespace gantry::sim::hsa
