// Routines that allocate, pin and associate memory, and that ask where it is.
#include "libomptarget/api/routine.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "runtime/process/runtime_entry.h"

namespace gantry {
namespace {

Result<void*> allocate(Routine routine, size_t bytes, int number, gantry_memory_kind kind) {
  const RuntimeEntry entry;
  GANTRY_ASSIGN(TargetDevice * target, Registry::get().open_device(number));
  if (bytes == 0) {
    return static_cast<void*>(nullptr);
  }
  void* address = nullptr;
  auto work = [&](Operation* observed) -> Status {
    GANTRY_ASSIGN(address, memory_of(target).allocate(bytes, kind));
    if (observed != nullptr) {
      observed->to.address = as_address(address);
    }
    return {};
  };
  const Operation operation = {
      .kind = Operation::Kind::kAllocate, .to = place_on(target, 0), .bytes = bytes};
  GANTRY_TRY(on_device(target, observe(routine, operation, work)));
  return address;
}

// Under `requires unified_shared_memory`, what omp_target_alloc gives is a valid host pointer too.
// On a device that prefers host memory, any of its memory is.
gantry_memory_kind kind_for_target_alloc(int number) {
  Registry& registry = Registry::get();
  if (number < 0 || number >= registry.device_count()) {
    return GANTRY_MEMORY_DEVICE;
  }
  const TargetDevice& target = registry.device(number);
  const bool shares = target.data.uses_host_memory() &&
                      !target.device.handle().has(GANTRY_FEATURE_PREFERS_HOST_MEMORY);
  return shares ? GANTRY_MEMORY_SHARED : GANTRY_MEMORY_DEVICE;
}

// The count stands for the host.
std::optional<int> find_owner(const void* address) {
  Registry& registry = Registry::get();
  const int count = registry.device_count();
  for (int number = 0; number < count; ++number) {
    TargetDevice& target = registry.device(number);
    if (!target.device.handle().is_lost() && memory_of(&target).owns(address)) {
      return number;
    }
  }
  return memory_of(nullptr).owns(address) ? std::optional(count) : std::nullopt;
}

Status release(Routine routine, void* address, int number, gantry_memory_kind kind) {
  const RuntimeEntry entry;
  if (address == nullptr) {
    return {};
  }
  // libomp's allocators pass the default device of the moment, which may have changed.
  if (kind != GANTRY_MEMORY_DEVICE) {
    number = find_owner(address).value_or(number);
  }
  GANTRY_ASSIGN(TargetDevice * target, Registry::get().open_device(number));
  UserMemory& memory = memory_of(target);
  Status freed = observe(
      routine, {.kind = Operation::Kind::kFree, .to = place_on(target, as_address(address))},
      [&](Operation* /*observed*/) { return memory.free(address, kind); });
  if (!freed.ok() && !memory.owns(address)) {
    if (std::optional<int> owner = find_owner(address)) {
      freed =
          error(GANTRY_ERROR_INVALID_ARGUMENT, "{} was allocated on device {}", address, *owner);
    }
  }
  return on_device(target, std::move(freed));
}

Result<AddressRange> range_of(const void* address, size_t bytes) {
  if (address == nullptr || bytes == 0 || bytes > UINTPTR_MAX - as_address(address)) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "{} bytes at {} are not a range of memory", bytes,
                 address);
  }
  return AddressRange::of(as_address(address), bytes);
}

// Null if the answer is the host's address itself.
Result<TargetDevice*> open_to_look_up(const void* host, int number) {
  GANTRY_ASSIGN(TargetDevice * target, Registry::get().open_device(number));
  if (target == nullptr || host == nullptr) {
    return static_cast<TargetDevice*>(nullptr);
  }
  Status loaded =
      on_device(target, target->images.load_variables(AddressRange::of(as_address(host), 1)));
  // The program's own constructors have crashed, and a failure here would read as "not mapped".
  if (!loaded.ok() && target->device.handle().is_lost()) {
    stop_program(nullptr, loaded.message());
  }
  GANTRY_TRY(std::move(loaded));
  return target;
}

Result<void*> mapped_address(const void* host, int number) {
  const RuntimeEntry entry;
  GANTRY_ASSIGN(TargetDevice * target, open_to_look_up(host, number));
  if (target == nullptr) {
    return const_cast<void*>(host);
  }
  GANTRY_ASSIGN(uintptr_t address, target->data.give_device_address(as_address(host)));
  return as_pointer(address);
}

Result<bool> is_present(const void* host, int number) {
  const RuntimeEntry entry;
  GANTRY_ASSIGN(TargetDevice * target, open_to_look_up(host, number));
  return target != nullptr ? target->data.is_present(as_address(host)) : host != nullptr;
}

Result<TargetDevice*> open_other_than_host(int number) {
  GANTRY_ASSIGN(TargetDevice * target, Registry::get().open_device(number));
  if (target == nullptr) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "device {} is the host, which has no mappings",
                 number);
  }
  return target;
}

Status associate(Routine routine, const void* host, const void* device, size_t bytes, size_t offset,
                 int number) {
  const RuntimeEntry entry;
  GANTRY_ASSIGN(TargetDevice * target, open_other_than_host(number));
  GANTRY_ASSIGN(AddressRange host_range, range_of(host, bytes));
  GANTRY_TRY(range_of(device, bytes).take_status());
  GANTRY_ASSIGN(AddressRange device_range,
                range_of(as_pointer(as_address(device) + offset), bytes));
  GANTRY_TRY(on_device(target, memory_of(target).check(device_range)));
  GANTRY_TRY(on_device(target, target->images.load_variables(host_range)));
  const Operation operation = {.kind = Operation::Kind::kAssociate,
                               .from = {nullptr, host_range.begin},
                               .to = place_on(target, device_range.begin),
                               .bytes = bytes};
  auto work = [&](Operation* /*observed*/) {
    return target->data.associate(host_range, device_range.begin);
  };
  return on_device(target, observe(routine, operation, work));
}

Status disassociate(Routine routine, const void* host, int number) {
  const RuntimeEntry entry;
  GANTRY_ASSIGN(TargetDevice * target, open_other_than_host(number));
  const Operation operation = {.kind = Operation::Kind::kDisassociate,
                               .from = {nullptr, as_address(host)},
                               .to = place_on(target, 0)};
  auto work = [&](Operation* /*observed*/) { return target->data.disassociate(as_address(host)); };
  return on_device(target, observe(routine, operation, work));
}

Result<void*> pin(void* address, size_t bytes, int number) {
  const RuntimeEntry entry;
  GANTRY_ASSIGN(TargetDevice * target, Registry::get().open_device(number));
  GANTRY_TRY(range_of(address, bytes).take_status());
  if (target == nullptr) {
    return address;
  }
  PinnedRanges& pinned = target->device.pinned_ranges();
  GANTRY_TRY(on_device(target, pinned.pin(address, bytes)));
  void* on_the_device = pinned.device_address(address, bytes, false);
  return on_the_device != nullptr ? on_the_device : address;
}

Status unpin(void* address, int number) {
  const RuntimeEntry entry;
  GANTRY_ASSIGN(TargetDevice * target, Registry::get().open_device(number));
  return target == nullptr ? Status()
                           : on_device(target, target->device.pinned_ranges().unpin(address));
}

Result<bool> is_accessible(const void* address, size_t bytes, int number) {
  const RuntimeEntry entry;
  GANTRY_ASSIGN(TargetDevice * target, Registry::get().open_device(number));
  Result<AddressRange> range = range_of(address, std::max<size_t>(bytes, 1));
  return range.ok() && memory_of(target).is_accessible(*range);
}

// Only what is idle goes, so a hard pause loses no more than a soft one.
Status release_caches(int number) {
  const RuntimeEntry entry;
  constexpr int kEveryDevice = -11;
  Registry& registry = Registry::get();
  const int count = registry.device_count();
  if (number != kEveryDevice && (number < 0 || number >= count)) {
    return registry.open_device(number).take_status();
  }
  for (int each = 0; each < count; ++each) {
    Device& device = registry.device(each).device;
    if ((number == each || number == kEveryDevice) && !device.handle().is_lost()) {
      device.handle().release_caches();
    }
  }
  return {};
}

}  // namespace

// What libomp calls for omp_pause_resource and omp_pause_resource_all.
GANTRY_EXPORT int tgt_pause_resource(int /*kind*/, int device) noexcept {
  return outcome("omp_pause_resource", release_caches(device));
}

// NOLINTBEGIN(bugprone-macro-parentheses): it defines functions.
#define GANTRY_ALLOCATOR(allocate_name, free_name, kind)                                  \
  GANTRY_EXPORT void* allocate_name(size_t bytes, int device) noexcept {                  \
    return value_or_report(__func__, allocate(GANTRY_THIS_ROUTINE, bytes, device, kind)); \
  }                                                                                       \
  GANTRY_EXPORT void free_name(void* address, int device) noexcept {                      \
    outcome(__func__, release(GANTRY_THIS_ROUTINE, address, device, kind));               \
  }
// NOLINTEND(bugprone-macro-parentheses)

GANTRY_ALLOCATOR(omp_target_alloc, omp_target_free, kind_for_target_alloc(device))
GANTRY_ALLOCATOR(llvm_omp_target_alloc_device, llvm_omp_target_free_device, GANTRY_MEMORY_DEVICE)
GANTRY_ALLOCATOR(llvm_omp_target_alloc_host, llvm_omp_target_free_host, GANTRY_MEMORY_COHERENT)
GANTRY_ALLOCATOR(llvm_omp_target_alloc_shared, llvm_omp_target_free_shared, GANTRY_MEMORY_SHARED)

GANTRY_EXPORT void* llvm_omp_target_lock_mem(void* address, size_t bytes, int device) noexcept {
  return value_or_report(__func__, pin(address, bytes, device));
}

GANTRY_EXPORT void llvm_omp_target_unlock_mem(void* address, int device) noexcept {
  outcome(__func__, unpin(address, device));
}

GANTRY_EXPORT int omp_target_associate_ptr(const void* host, const void* device_address,
                                           size_t bytes, size_t offset, int device) noexcept {
  return outcome(__func__,
                 associate(GANTRY_THIS_ROUTINE, host, device_address, bytes, offset, device));
}

GANTRY_EXPORT int omp_target_disassociate_ptr(const void* host, int device) noexcept {
  return outcome(__func__, disassociate(GANTRY_THIS_ROUTINE, host, device));
}

GANTRY_EXPORT void* omp_get_mapped_ptr(const void* host, int device) noexcept {
  return value_or_report(__func__, mapped_address(host, device));
}

GANTRY_EXPORT int omp_target_is_present(const void* host, int device) noexcept {
  return value_or_report(__func__, is_present(host, device)) ? 1 : 0;
}

GANTRY_EXPORT int omp_target_is_accessible(const void* address, size_t bytes, int device) noexcept {
  return value_or_report(__func__, is_accessible(address, bytes, device)) ? 1 : 0;
}

}  // namespace gantry
