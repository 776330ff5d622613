#include "runtime/objects/user_memory.h"

#include <sys/mman.h>
#include <unistd.h>

#include <bit>

#include "plugins-nextgen/common/devices/per_device.h"
#include "support/text.h"

namespace gantry {
namespace {

// Enough for an array of any type that is aligned to a page or less.
size_t alignment_for(size_t bytes) {
  const size_t by_size = std::bit_ceil(std::clamp<size_t>(bytes, 64, GANTRY_MAX_ALIGNMENT));
  return affordable_alignment(bytes, 0, by_size);
}

bool is_mapped_on_host(uintptr_t address) {
  const auto page = static_cast<uintptr_t>(sysconf(_SC_PAGESIZE));
  unsigned char resident = 0;
  return mincore(as_pointer(address & ~(page - 1)), 1, &resident) == 0 || errno != ENOMEM;
}

Status past_the_end(AddressRange range, uintptr_t allocation_end) {
  return error(GANTRY_ERROR_INVALID_ARGUMENT,
               "the {} bytes at {:#x} run {} bytes past the end of their allocation", range.bytes(),
               range.begin, range.end - allocation_end);
}

}  // namespace

UserMemory& UserMemory::of(Device* device) {
  if (device != nullptr) {
    return per_device<UserMemory>(*device);
  }
  static auto* const on_host = new UserMemory(nullptr);
  return *on_host;
}

UserMemory::UserMemory(Device* device) : device_(device), process_(getpid()) {
  allocations_[0] = {};
  report_leaks_at_exit();
}

Result<void*> UserMemory::allocate(size_t bytes, gantry_memory_kind kind, size_t least_alignment) {
  const size_t alignment = std::max(least_alignment, alignment_for(bytes));
  Allocator::Block block;
  if (device_ != nullptr) {
    GANTRY_ASSIGN(block, device_->memory(kind).allocate(bytes, alignment));
    if (is_on_host(kind)) {
      device_->pinned_ranges().add_allocation(block.address, bytes);
    }
  } else if (posix_memalign(&block.address, alignment, bytes) != 0) {
    return error(GANTRY_ERROR_OUT_OF_MEMORY, "out of memory: cannot allocate {} on the host",
                 format_size(bytes));
  }
  const auto range = AddressRange::of(as_address(block.address), bytes);
  const CallSite* caller = checked_call_site();
  std::scoped_lock lock(mutex_);
  allocations_[range.begin] = {range, block, kind, caller};
  return block.address;
}

// It goes by the kind that the memory was allocated with, whichever routine frees it.
Status UserMemory::free(void* address, gantry_memory_kind kind) {
  std::unique_lock lock(mutex_);
  auto found = allocations_.find(as_address(address));
  if (found == allocations_.end() || address == nullptr) {
    lock.unlock();
    return explain_bad_free(address, kind);
  }
  const Allocation allocation = found->second;
  allocations_.erase(found);
  lock.unlock();

  if (device_ == nullptr) {
    std::free(address);
    return {};
  }
  if (is_on_host(allocation.kind)) {
    device_->pinned_ranges().remove_allocation(address);
  }
  device_->memory(allocation.kind).release(allocation.block);
  return {};
}

Status UserMemory::explain_bad_free(void* address, gantry_memory_kind kind) {
  if (std::optional<Allocation> around = find(as_address(address))) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "{} is not the start of an allocation, but lies {} bytes into one", address,
                 as_address(address) - around->range.begin);
  }
  const Allocator::Use use =
      device_ != nullptr ? device_->memory(kind).use_of(address) : Allocator::Use::kForeign;
  if (use == Allocator::Use::kFree) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} has already been freed (a double free)",
                 address);
  }
  if (use == Allocator::Use::kInUse) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "{} was not allocated by the program: it belongs to a mapping", address);
  }
  return error(GANTRY_ERROR_INVALID_ARGUMENT,
               "{} was never allocated there, or has already been freed", address);
}

std::optional<UserMemory::Allocation> UserMemory::find(uintptr_t address) {
  std::scoped_lock lock(mutex_);
  const Allocation& before = std::prev(allocations_.upper_bound(address))->second;
  return before.range.contains(address) ? std::optional(before) : std::nullopt;
}

std::optional<gantry_memory_kind> UserMemory::kind_of(const void* address) {
  const std::optional<Allocation> found = find(as_address(address));
  return found ? std::optional(found->kind) : std::nullopt;
}

Status UserMemory::check(AddressRange range) {
  if (device_ == nullptr) {
    return {};
  }
  std::optional<Allocation> allocation = find(range.begin);
  if (!allocation) {
    return check_foreign(range);
  }
  return allocation->range.contains(range) ? Status() : past_the_end(range, allocation->range.end);
}

// It may still be a mapping, a variable of an image, or another library's.
Status UserMemory::check_foreign(AddressRange range) {
  void* const address = as_pointer(range.begin);
  const Allocator::Use use = device_->memory(GANTRY_MEMORY_DEVICE).use_of(address);
  if (use == Allocator::Use::kFree) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT,
                 "{} is not allocated: it has been freed, or lies past the end of an allocation",
                 address);
  }
  if (use == Allocator::Use::kInUse) {
    return {};
  }
  GANTRY_ASSIGN(const std::optional<gantry_pointer_info> info,
                device_->handle().pointer_info(address));
  if (info && info->kind != GANTRY_POINTER_UNKNOWN) {
    return range.bytes() <= info->bytes ? Status() : past_the_end(range, range.begin + info->bytes);
  }
  const bool reaches_host = device_->handle().has(GANTRY_FEATURE_REACHES_HOST_MEMORY);
  // Where nothing could tell, the program is believed.
  if (!info && !reaches_host) {
    return {};
  }
  if (reaches_host && is_mapped_on_host(range.begin) && is_mapped_on_host(range.end - 1)) {
    return {};
  }
  return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} was never allocated there", address);
}

bool UserMemory::is_on_device(uintptr_t address) {
  return device_ != nullptr && device_->memory(GANTRY_MEMORY_DEVICE).use_of(as_pointer(address)) ==
                                   Allocator::Use::kInUse;
}

bool UserMemory::is_accessible(AddressRange range) {
  if (device_ == nullptr || device_->handle().has(GANTRY_FEATURE_REACHES_HOST_MEMORY)) {
    return true;
  }
  if (std::optional<Allocation> allocation = find(range.begin)) {
    return allocation->range.contains(range);
  }
  void* const address = as_pointer(range.begin);
  return device_->pinned_ranges().device_address(address, range.bytes(), true) == address;
}

void UserMemory::list_leaks(std::vector<Leak>& leaks) {
  // A forked child would report what is its parent's to release.
  if (device_ != nullptr ? device_->handle().is_lost() : getpid() != process_) {
    return;
  }
  const std::string device = device_ != nullptr ? device_->handle().describe() : "the host";
  std::scoped_lock lock(mutex_);
  for (const auto& [address, allocation] : allocations_) {
    if (address == 0) {
      continue;
    }
    const CallSite& site = *allocation.made_by;
    leaks.push_back(
        {device, fmt::format("the {}, allocated {}", describe_range(allocation.range), site.text),
         site.text, allocation.range.bytes(), site.has_source_line});
  }
}

}  // namespace gantry
