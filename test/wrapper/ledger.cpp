#include "test/wrapper/ledger.h"

#include <algorithm>

#include "support/bytes.h"
#include "test/wrapper/options.h"

namespace gantry::wrapper {

void Progress::reach(gantry_ticket ticket) {
  std::vector<Implication> proved;
  {
    std::scoped_lock lock(mutex_);
    reached_ = std::max(reached_.load(), ticket);
    while (!implications_.empty() && implications_.front().ticket <= ticket) {
      proved.push_back(std::move(implications_.front()));
      implications_.pop_front();
    }
  }
  for (const Implication& each : proved) {
    each.other->reach(each.other_ticket);
  }
}

void Progress::imply(gantry_ticket ticket, std::shared_ptr<Progress> other,
                     gantry_ticket other_ticket) {
  std::scoped_lock lock(mutex_);
  implications_.push_back({ticket, std::move(other), other_ticket});
}

void Uses::add(const Use& use) {
  std::scoped_lock lock(mutex_);
  std::erase_if(uses_, [&](const Use& old) {
    return old.progress == use.progress || old.progress->has_reached(old.ticket);
  });
  uses_.push_back(use);
}

bool Uses::pending() const {
  std::scoped_lock lock(mutex_);
  return std::ranges::any_of(uses_,
                             [](const Use& use) { return !use.progress->has_reached(use.ticket); });
}

void Device::lose(Status cause) {
  std::scoped_lock lock(mutex_);
  if (loss_.ok()) {
    loss_ = Status(GANTRY_ERROR_DEVICE_LOST, cause.message());
  }
}

Status Device::loss() const {
  std::scoped_lock lock(mutex_);
  return loss_.clone();
}

void Device::add_peer(const Device* source) {
  std::scoped_lock lock(mutex_);
  peers_.insert(source);
}

bool Device::has_peer(const Device* source) const {
  std::scoped_lock lock(mutex_);
  return peers_.contains(source);
}

MemoryLedger& MemoryLedger::get() {
  static auto* const ledger = new MemoryLedger;
  return *ledger;
}

void MemoryLedger::add_allocation(const Device& device, gantry_memory_kind kind, void* address,
                                  size_t bytes) {
  std::scoped_lock lock(mutex_);
  Range& range = allocations_[as_address(address)];
  range.device = &device;
  range.kind = kind;
  range.bytes = bytes;
}

void MemoryLedger::remove_allocation(const Device& device, gantry_memory_kind kind, void* address) {
  std::scoped_lock lock(mutex_);
  auto found = allocations_.find(as_address(address));
  require(found != allocations_.end(), "mem_free of {}, which is not allocated", address);
  const Range& range = found->second;
  require(range.device == &device && range.kind == kind,
          "mem_free of {} names another device or kind than mem_alloc did", address);
  require(!device.has_pending(range.uses), "mem_free of {} under pending work", address);
  allocations_.erase(found);
}

void MemoryLedger::check_unpinned(const Device& device, void* host, size_t bytes) {
  std::scoped_lock lock(mutex_);
  for (const auto& [device_address, pin] : pins_[&device]) {
    require(as_address(host) + bytes <= pin.host || pin.host + pin.bytes <= as_address(host),
            "host_pin of {} overlaps a range that is pinned already", host);
  }
}

void MemoryLedger::add_pin(const Device& device, void* host, size_t bytes, void* device_address) {
  std::scoped_lock lock(mutex_);
  Range& range = pins_[&device][as_address(device_address)];
  range.bytes = bytes;
  range.host = as_address(host);
}

void MemoryLedger::remove_pin(const Device& device, void* host) {
  std::scoped_lock lock(mutex_);
  Ranges& pins = pins_[&device];
  auto found = std::ranges::find(pins, as_address(host),
                                 [](const auto& entry) { return entry.second.host; });
  require(found != pins.end(), "host_unpin of {}, which is not pinned", host);
  require(!device.has_pending(found->second.uses), "host_unpin of {} under pending work", host);
  pins.erase(found);
}

bool MemoryLedger::holds_memory_of(const Device& device) {
  std::scoped_lock lock(mutex_);
  return !pins_[&device].empty() || std::ranges::any_of(allocations_, [&](const auto& entry) {
    return entry.second.device == &device;
  });
}

Uses* MemoryLedger::find_host_range(const Device& device, const void* address, size_t bytes) {
  std::scoped_lock lock(mutex_);
  if (Range* range = find_allocation(address, bytes)) {
    require(range->kind != GANTRY_MEMORY_DEVICE, "the host's side of a copy, {}, is device memory",
            address);
    return &range->uses;
  }
  // A copy of pageable memory may start inside a pinned range and run past it.
  auto* pin = find_containing(pins_[&device], address);
  bool pinned = pin != nullptr && as_address(address) + bytes <= pin->first + pin->second.bytes;
  return pinned ? &pin->second.uses : nullptr;
}

Uses* MemoryLedger::find_device_range(const Device& device, const void* address, size_t bytes) {
  std::scoped_lock lock(mutex_);
  Range* range = find_allocation(address, bytes);
  if (range == nullptr) {
    return nullptr;
  }
  require(range->kind != GANTRY_MEMORY_DEVICE || range->device == &device,
          "work names {}, which belongs to another device", address);
  return &range->uses;
}

MemoryLedger::Ranges::value_type* MemoryLedger::find_containing(Ranges& ranges,
                                                                const void* address) {
  auto after = ranges.upper_bound(as_address(address));
  if (after == ranges.begin()) {
    return nullptr;
  }
  Ranges::value_type& entry = *std::prev(after);
  return as_address(address) - entry.first < entry.second.bytes ? &entry : nullptr;
}

MemoryLedger::Range* MemoryLedger::find_allocation(const void* address, size_t bytes) {
  auto* entry = find_containing(allocations_, address);
  if (entry == nullptr) {
    return nullptr;
  }
  require(bytes <= entry->first + entry->second.bytes - as_address(address),
          "{} bytes at {} run past the end of their allocation", bytes, address);
  return &entry->second;
}

}  // namespace gantry::wrapper
