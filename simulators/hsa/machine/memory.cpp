#include "simulators/hsa/machine/memory.h"

#include <algorithm>

#include "simulators/common/counter.h"
#include "simulators/hsa/isa/wave.h"
#include "simulators/hsa/rules.h"
#include "support/bytes.h"

namespace gantry::sim::hsa {
namespace {

// Runtimes take heaps far larger than they touch, so only the start of an allocation is poisoned.
constexpr uint64_t kPoisonedBytes = 256 * kKiB;
constexpr uint64_t kGapBytes = 64 * kKiB;

Counter allocations_made("allocations");
Counter ranges_locked("ranges-locked");

}  // namespace

std::string Allocation::describe() const {
  const char* what = pool->owner->is_gpu() ? "device memory" : "host pool memory";
  if (kind != Kind::kPool) {
    what = kind == Kind::kLocked ? "locked host memory" : "a code object";
  }
  return fmt::format("the {} bytes of {} at {:#x}", size, what, address);
}

Memory::Memory(const Platform& platform, Order& order)
    : platform_(platform), order_(order), next_address_(DeviceWindow::get().begin) {}

AllocationRef Memory::allocate(const Pool& pool, uint64_t size, Allocation::Kind kind) {
  if (size > available(*pool.owner)) {
    return nullptr;
  }
  auto allocation = std::make_shared<Allocation>(Allocation{kind, &pool, size});
  allocation->pages = Pages(size);
  allocation->backing = allocation->pages.data();
  bool host_reaches = !pool.owner->is_gpu() || platform_.apu;
  allocation->address = host_reaches ? as_address(allocation->backing) : find_free_addresses(size);
  if (allocation->backing == nullptr || allocation->address == 0) {
    return nullptr;
  }
  if (kind == Allocation::Kind::kPool) {
    std::fill_n(reinterpret_cast<uint32_t*>(allocation->backing),
                divide_up(std::min(size, kPoisonedBytes), 4), kPoison);
    allocations_made.add();
  }
  allocation->granted = pool.owner->as_set();
  used_[pool.owner] += align_up(size, kPageBytes);
  allocations_.emplace(allocation->address, allocation);
  return allocation;
}

// Goes round the whole window before it uses an address again, so that a stale pointer faults.
uint64_t Memory::find_free_addresses(uint64_t size) {
  const DeviceWindow& window = DeviceWindow::get();
  for (uint64_t start : {next_address_, window.begin}) {
    uint64_t address = start + kGapBytes;
    auto next = allocations_.lower_bound(start);
    for (; next != allocations_.end() && next->first < address + size + kGapBytes; ++next) {
      address = align_up(next->second->end(), kPageBytes) + kGapBytes;
    }
    if (address + size + kGapBytes <= window.end && find_near(address) == nullptr) {
      next_address_ = align_up(address + size, kPageBytes);
      return address;
    }
  }
  return 0;
}

AllocationRef Memory::lock(const Pool& pool, uint64_t host_address, uint64_t size, GpuSet gpus) {
  AllocationRef locked;
  for (auto [each, end] = locks_.equal_range(host_address); each != end; ++each) {
    if (each->second->size == size) {
      locked = each->second;
    }
  }
  if (locked == nullptr) {
    uint64_t offset = host_address % kPageBytes;
    bool is_host_memory =
        !DeviceWindow::get().contains(host_address) && host_has_mapped(host_address, size);
    // Allocations cannot overlap here, so a second lock of the same bytes gets another address.
    auto next = allocations_.lower_bound(host_address + size);
    const bool stays_in_place =
        platform_.locks_in_place &&
        (next == allocations_.begin() || std::prev(next)->second->end() <= host_address);
    uint64_t alias = stays_in_place ? host_address - offset : find_free_addresses(offset + size);
    if (!is_host_memory || alias == 0) {
      return nullptr;
    }
    locked = std::make_shared<Allocation>(
        Allocation{Allocation::Kind::kLocked, &pool, size, alias + offset,
                   static_cast<std::byte*>(as_pointer(host_address))});
    allocations_.emplace(locked->address, locked);
    locks_.emplace(host_address, locked);
    // The host's own accesses cannot be seen, but it did write the range at some time before now.
    Accessor host{order_.begin(nullptr, "the host")};
    locked->history.record(host, Access::kWrite, locked->address, locked->end());
    order_.host().complete(*host.operation);
  }
  ranges_locked.add();
  ++locked->lock_count;
  locked->granted |= gpus;
  return locked;
}

bool Memory::unlock(uint64_t host_address) {
  auto [first, end] = locks_.equal_range(host_address);
  if (first == end) {
    return false;
  }
  // Unlocking takes no size, so nothing says which of several locks is meant. Take the oldest.
  AllocationRef locked = first->second;
  if (!host_has_mapped(host_address, locked->size)) {
    broken(kUnmappedWhileLocked, "{:#x} was unmapped before it was unlocked", host_address);
  }
  if (--locked->lock_count == 0) {
    locks_.erase(first);
    free(*locked);
  }
  return true;
}

void Memory::free(Allocation& allocation) {
  if (const Operation* user = allocation.users.find_unsettled(order_)) {
    broken(kFreedInUse, "{} were given up while {} may still use them", allocation.describe(),
           user->name);
  } else if (allocation.kind == Allocation::Kind::kLocked && !order_.has_failed()) {
    Accessor host{order_.begin(nullptr, "the host, on unlocking,"), order_.host()};
    allocation.history.record(host, Access::kRead, allocation.address, allocation.end());
    order_.host().complete(*host.operation);
  }
  if (allocation.kind != Allocation::Kind::kLocked) {
    used_[allocation.pool->owner] -= align_up(allocation.size, kPageBytes);
  }
  ++epoch_;
  allocations_.erase(uint64_t{allocation.address});
}

void Memory::grant(Allocation& allocation, GpuSet gpus) {
  allocation.granted = gpus | allocation.pool->owner->as_set();
  ++epoch_;
}

AllocationRef Memory::find(uint64_t address) const {
  auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin() || address >= std::prev(after)->second->end()) {
    return nullptr;
  }
  return std::prev(after)->second;
}

AllocationRef Memory::find_near(uint64_t address) const {
  auto after = allocations_.upper_bound(address);
  if (after != allocations_.begin()) {
    const AllocationRef& before = std::prev(after)->second;
    if (address < (before->is_locked_in_place()
                       ? before->end()
                       : align_up(before->end(), kPageBytes) + kPageBytes)) {
      return before;
    }
  }
  bool just_below = after != allocations_.end() && after->first - address <= kPageBytes;
  return just_below && DeviceWindow::get().contains(address) ? after->second : nullptr;
}

AllocationRef Memory::find_lock(uint64_t host_address) const {
  for (auto each = std::make_reverse_iterator(locks_.upper_bound(host_address));
       each != locks_.rend(); ++each) {
    if (host_address - each->first < each->second->size) {
      return each->second;
    }
  }
  return nullptr;
}

bool Memory::opens_pages(uint64_t address, uint64_t size, const Agent& agent) const {
  for (uint64_t page = address - address % kPageBytes; page < address + size;) {
    auto next = allocations_.lower_bound(page + kPageBytes);
    const Allocation* last = next != allocations_.begin() ? std::prev(next)->second.get() : nullptr;
    if (last == nullptr || last->end() <= page || !last->is_locked_in_place() ||
        (last->granted & agent.as_set()) == 0) {
      return false;
    }
    page = align_up(last->end(), kPageBytes);
  }
  return true;
}

uint64_t Memory::available(const Agent& agent) const {
  auto used = used_.find(&agent);
  return agent.pools.front().size - (used != used_.end() ? used->second : 0);
}

}  // namespace gantry::sim::hsa
