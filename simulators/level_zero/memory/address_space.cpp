#include "simulators/level_zero/memory/address_space.h"

#include "simulators/common/virtual_memory.h"
#include "simulators/level_zero/rules.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

// An overrun lands in this gap, and not in the next allocation.
constexpr uint64_t kGapBytes = 64 * kKiB;
// As with Intel's driver, device memory lies above all that a process can map.
constexpr uint64_t kFirstDeviceAddress = 0xffff'8002'0000'0000;

}  // namespace

const DeviceWindow& device_window() {
  return DeviceWindow::get(kFirstDeviceAddress);
}

std::string Allocation::describe() const {
  if (!variable.empty()) {
    return fmt::format("the variable {} ({})", in_quotes(variable), format_size(bytes));
  }
  constexpr std::string_view kKinds[] = {"host", "device", "shared"};
  return fmt::format("the {} allocation of {} at {:#x}", kKinds[static_cast<size_t>(kind)],
                     format_size(bytes), address);
}

AddressSpace::AddressSpace(const Platform& platform)
    : platform_(platform), next_address_(device_window().begin) {}

// Addresses come round again as late as they can, so that a stale pointer finds nothing.
uint64_t AddressSpace::next_device_address(uint64_t bytes, uint64_t alignment) {
  const DeviceWindow& window = device_window();
  for (uint64_t from : {next_address_, window.begin}) {
    uint64_t address = align_up(from + kGapBytes, alignment);
    for (auto next = allocations_.lower_bound(from);
         next != allocations_.end() && next->first < address + bytes + kGapBytes; ++next) {
      address = align_up(next->first + next->second->bytes + kGapBytes, alignment);
    }
    if (address + bytes + kGapBytes <= window.end) {
      next_address_ = address + bytes;
      return address;
    }
  }
  return 0;
}

std::shared_ptr<Allocation> AddressSpace::allocate(MemoryKind kind, const Context& context,
                                                   Device* device, uint64_t bytes,
                                                   uint64_t alignment) {
  bool on_device = kind == MemoryKind::kDevice;
  uint64_t taken = on_device ? device->root->allocated_bytes : 0;
  if (bytes > (on_device ? platform_.memory_mib : kMaxMemoryMiB) * kMiB - taken) {
    return nullptr;
  }
  alignment = std::max<uint64_t>(alignment, kPageBytes);
  auto allocation = std::make_shared<Allocation>();
  allocation->mapping = Mapping(bytes + alignment);
  if (allocation->mapping.empty()) {
    return nullptr;
  }
  uint64_t storage = align_up(as_address(allocation->mapping.data()), alignment);
  allocation->address = on_device ? next_device_address(bytes, alignment) : storage;
  if (allocation->address == 0) {
    return nullptr;
  }
  allocation->storage = static_cast<std::byte*>(as_pointer(storage));
  allocation->kind = kind;
  allocation->context = &context;
  allocation->device = device;
  allocation->bytes = bytes;
  allocation->id = ++last_id_;
  if (on_device) {
    device->root->allocated_bytes += bytes;
  }
  allocations_.emplace(allocation->address, allocation);
  return allocation;
}

void AddressSpace::free(Allocation& allocation) {
  if (allocation.kind == MemoryKind::kDevice) {
    allocation.device->root->allocated_bytes -= allocation.bytes;
  }
  allocations_.erase(allocations_.find(allocation.address));
}

std::vector<Allocation*> AddressSpace::allocations_of(const Context& context) const {
  std::vector<Allocation*> found;
  for (const auto& [address, allocation] : allocations_) {
    if (allocation->context == &context) {
      found.push_back(allocation.get());
    }
  }
  return found;
}

Allocation* AddressSpace::find(uint64_t address) const {
  auto after = allocations_.upper_bound(address);
  if (after == allocations_.begin()) {
    return nullptr;
  }
  Allocation* allocation = std::prev(after)->second.get();
  return allocation->holds(address, 1) ? allocation : nullptr;
}

std::string AddressSpace::describe(uint64_t address) const {
  auto after = allocations_.upper_bound(address);
  if (after != allocations_.begin()) {
    const Allocation& before = *std::prev(after)->second;
    uint64_t offset = address - before.address;
    if (offset < before.bytes + (device_window().contains(address) ? kGapBytes / 2 : kPageBytes)) {
      return fmt::format("offset {} of {}", offset, before.describe());
    }
  }
  if (after != allocations_.end() && after->first - address <= kPageBytes) {
    return fmt::format("offset -{} of {}", after->first - address, after->second->describe());
  }
  return fmt::format("{:#x}, which is {}", address,
                     device_window().contains(address)
                         ? "device memory that is not allocated, or was freed"
                         : "not memory from this driver");
}

void AddressSpace::check_owner(const Allocation& allocation, const Context& context,
                               const Device& device, std::string_view who) const {
  if (allocation.context != &context) {
    broken(kWrongContext, "{} touches {}, of another context", who, allocation.describe());
  }
  if (allocation.device == nullptr || allocation.device->root == device.root) {
    return;
  }
  if (allocation.kind == MemoryKind::kShared) {
    broken(kSharedAcrossGpus, "{} touches {}, of another GPU", who, allocation.describe());
  } else if (!can_access_peer(platform_, device, *allocation.device)) {
    broken(kWrongDevice, "{} touches {}, of a device that is not a peer", who,
           allocation.describe());
  }
}

bool can_access_peer(const Platform& platform, const Device& device, const Device& peer) {
  return device.root == peer.root ||
         (!platform.no_peer_access && device.gpu->chip == peer.gpu->chip &&
          !device.gpu->chip->is_integrated);
}

}  // namespace gantry::sim::ze
