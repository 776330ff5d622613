#include "runtime/objects/stream_copies.h"

#include "plugins-nextgen/common/devices/rect_copy.h"
#include "runtime/objects/device_streams.h"
#include "runtime/objects/locate.h"
#include "runtime/objects/user_memory.h"

namespace gantry {
namespace {

// Up to here a second wait costs more than a copy on the host does.
constexpr size_t kLargestBounced = 64 * kKiB;

struct Side {
  bool is_on_host() const { return gantry::is_on_host(place.kind); }
  // Null for the host.
  Device* owner() const { return is_on_host() ? nullptr : place.device; }
  Operation::Place for_profilers() const {
    return {owner() != nullptr ? &owner()->handle() : nullptr, range.begin};
  }

  const char* name;
  AddressRange range;
  Location place;
};

Result<Side> find_side(Device& device, const char* name, uintptr_t address,
                       const Transfer::Rect& rect, size_t pitch) {
  if (address == 0) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "`{}` is null", name);
  }
  if (rect.rows > 1 && pitch < rect.row_bytes) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the pitch of `{}` is less than a row", name);
  }
  uintptr_t end = 0;
  if (__builtin_mul_overflow(rect.rows - 1, pitch, &end) ||
      __builtin_add_overflow(end, rect.row_bytes, &end) ||
      __builtin_add_overflow(end, address, &end)) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "`{}` runs past the end of memory", name);
  }
  Result<Location> place = locate(device, {address, end});
  if (!place.ok()) {
    return place.status().within(fmt::format("`{}`", name));
  }
  Side side = {name, {address, end}, *place};
  // Another device's pinned memory may be pinned for this one too.
  if (side.is_on_host() && place->device != nullptr && place->device != &device) {
    const void* own =
        device.pinned_ranges().device_address(as_pointer(address), side.range.bytes(), true);
    side.place = own != nullptr ? Location{&device, place->kind, as_address(own)} : Location();
  }
  return side;
}

// Programs mix up the directions of copies, and HIP lets them. So a claim that a side is the
// device's is held against the caller only if the other side is not a device's either. It is taken
// on trust only where the plugin cannot tell.
Status take_as_claimed(Device& device, Side& side, bool is_other_on_device) {
  if (side.place.device != nullptr) {
    return {};
  }
  if (is_other_on_device && device.handle().can_identify_pointers()) {
    return {};
  }
  const Status checked = UserMemory::of(&device).check(side.range);
  if (checked.ok() && !device.handle().can_identify_pointers()) {
    side.place = {&device, GANTRY_MEMORY_DEVICE, side.range.begin};
  }
  return checked.ok() ? Status() : checked.within(fmt::format("`{}`", side.name));
}

// Adds a step that has `submit(queue)` queue the operation.
template <class Submit>
Status add_operation(UserStream& stream, const char* routine, const Operation& operation,
                     Submit submit) {
  return stream.add([&stream, routine, operation, submit] {
    WorkInFlight work;
    if (Observer::exists()) [[unlikely]] {
      work.activity = Activity::begin({std::nullopt, routine, operation.device()});
    }
    return stream.submit(work, [&](Queue& queue, WorkTimer& timer) {
      return work.activity == nullptr
                 ? submit(queue)
                 : work.activity->submit({&operation, 1}, timer, [&] { return submit(queue); });
    });
  });
}

// Does `work(span)` on the caller's thread, once the stream's earlier work is over.
template <class Work>
Status run_in_turn(UserStream& stream, const char* routine, const Operation& operation, Work work) {
  GANTRY_TRY(stream.synchronize());
  return observe({routine}, operation, [&](Operation* observed) {
    return work(observed != nullptr ? &observed->span : nullptr);
  });
}

// A caller that waits expects what it has given another device by default to be over too.
Status wait_for_owner(const UserStream& stream, const Side& side) {
  if (side.owner() != nullptr && side.owner() != &stream.device()) {
    for (const auto& other : DeviceStreams::of(*side.owner()).list(UserStream::Kind::kDefault)) {
      GANTRY_TRY(other->synchronize());
    }
  }
  return {};
}

Status queue_copy(UserStream& stream, const char* routine, const Operation& operation,
                  const gantry_copy_rect& rect, bool host_waits) {
  GANTRY_TRY(add_operation(stream, routine, operation, [=](Queue& queue) {
    return queue.copy_rows(rect, host_waits ? GANTRY_WORK_HOST_WAITS : 0);
  }));
  return host_waits ? stream.synchronize() : Status();
}

// The copy is queued behind the kernel that it usually follows, so that one wait ends both.
Status download_through_pinned(UserStream& stream, const char* routine,
                               const Operation& operation) {
  Allocator& pinned = stream.device().memory(GANTRY_MEMORY_PINNED);
  GANTRY_ASSIGN(const Allocator::Block bounce, pinned.allocate(operation.bytes, 64));
  const gantry_copy copy = {GANTRY_DEVICE_TO_HOST, bounce.address,
                            as_pointer(operation.from.address), operation.bytes};
  Status copied = queue_copy(stream, routine, operation, {copy, 1}, true);
  if (copied.ok()) {
    std::memcpy(as_pointer(operation.to.address), bounce.address, operation.bytes);
  }
  pinned.release(bounce);
  return copied;
}

}  // namespace

Status copy_on_stream(UserStream& stream, const char* routine, const Transfer::Rect& rect,
                      uint32_t transfer_flags) {
  Device& device = stream.device();
  GANTRY_TRY(device.handle().health());
  GANTRY_ASSIGN(Side to, find_side(device, "to", rect.to, rect, rect.to_pitch));
  GANTRY_ASSIGN(Side from, find_side(device, "from", rect.from, rect, rect.from_pitch));
  if ((transfer_flags & GANTRY_TRANSFER_TO_DEVICE) != 0) {
    GANTRY_TRY(take_as_claimed(device, to, !from.is_on_host()));
  }
  if ((transfer_flags & GANTRY_TRANSFER_FROM_DEVICE) != 0) {
    GANTRY_TRY(take_as_claimed(device, from, !to.is_on_host()));
  }
  // A ring of one device sends to itself, and a copy that overlaps is otherwise very slow.
  if (rect.to == rect.from && (rect.rows == 1 || rect.to_pitch == rect.from_pitch) &&
      UserMemory::of(&device).is_on_device(rect.to)) {
    return {};
  }
  const Operation operation = {Operation::Kind::kCopy, "", from.for_profilers(), to.for_profilers(),
                               rect.rows * rect.row_bytes};
  const bool is_queued = to.place.device == &device && from.place.device == &device &&
                         !(to.is_on_host() && from.is_on_host()) &&
                         !(rect.rows == 1 && to.range.overlaps(from.range));
  if (is_queued) {
    const gantry_direction direction = to.is_on_host()     ? GANTRY_DEVICE_TO_HOST
                                       : from.is_on_host() ? GANTRY_HOST_TO_DEVICE
                                                           : GANTRY_DEVICE_TO_DEVICE;
    const gantry_copy row = {direction, as_pointer(to.place.device_address),
                             as_pointer(from.place.device_address), rect.row_bytes};
    // Where kernels reach the host's memory, what is claimed to be the device's may be the host's.
    const bool is_private = UserMemory::of(&device).is_on_device(rect.to) &&
                            UserMemory::of(&device).is_on_device(rect.from);
    const bool host_waits = (transfer_flags & GANTRY_TRANSFER_HOST_WAITS) != 0 && !is_private;
    GANTRY_TRY(host_waits ? UserStream::check_may_wait() : Status());
    return queue_copy(stream, routine, operation, {row, rect.rows, rect.to_pitch, rect.from_pitch},
                      host_waits);
  }
  GANTRY_TRY(UserStream::check_may_wait());
  if (from.owner() == &device && to.is_on_host() && rect.rows == 1 &&
      rect.row_bytes <= kLargestBounced && !device.handle().has(GANTRY_FEATURE_NEEDS_NO_STAGING)) {
    return download_through_pinned(stream, routine, operation);
  }
  if ((transfer_flags & GANTRY_TRANSFER_HOST_WAITS) != 0) {
    GANTRY_TRY(wait_for_owner(stream, to));
    GANTRY_TRY(wait_for_owner(stream, from));
  }
  return run_in_turn(stream, routine, operation, [&](WorkSpan* span) {
    return copy_rects(to.owner(), from.owner(), {&rect, 1}, span);
  });
}

Status fill_on_stream(UserStream& stream, const char* routine, const Transfer::Rect& rect,
                      uint8_t value, uint32_t transfer_flags) {
  Device& device = stream.device();
  GANTRY_TRY(device.handle().health());
  GANTRY_ASSIGN(Side to, find_side(device, "to", rect.to, rect, rect.to_pitch));
  GANTRY_TRY(take_as_claimed(device, to, false));
  const bool is_whole = rect.rows == 1 || rect.to_pitch == rect.row_bytes;
  const size_t bytes = is_whole ? to.range.bytes() : rect.row_bytes;
  for (uintptr_t row = rect.to; row < to.range.end; row += is_whole ? bytes : rect.to_pitch) {
    Operation operation = {Operation::Kind::kFill, "", {}, to.for_profilers(), bytes};
    operation.to.address = row;
    auto fill_elsewhere = [=, owner = to.owner()](WorkSpan* span) -> Status {
      if (owner == nullptr) {
        std::memset(as_pointer(row), value, bytes);
        return {};
      }
      return owner->run([&](Stream& pooled) { return pooled.copier.fill(row, value, bytes); },
                        span);
    };
    if (to.owner() != &device) {
      GANTRY_TRY(wait_for_owner(stream, to));
      GANTRY_TRY(run_in_turn(stream, routine, operation, fill_elsewhere));
      continue;
    }
    auto submit = [=](Queue& queue) -> Status {
      if (Status filled = queue.fill(as_pointer(row), value, bytes, 0);
          !filled.is(GANTRY_ERROR_UNSUPPORTED)) {
        return filled;
      }
      GANTRY_TRY(queue.mark());
      GANTRY_TRY(queue.drain());
      return fill_elsewhere(nullptr);
    };
    GANTRY_TRY(add_operation(stream, routine, operation, submit));
  }
  const bool host_waits = (transfer_flags & GANTRY_TRANSFER_HOST_WAITS) != 0 &&
                          !UserMemory::of(&device).is_on_device(rect.to);
  return host_waits ? stream.synchronize() : Status();
}

Status prefetch_on_stream(UserStream& stream, AddressRange range, bool to_host) {
  GANTRY_ASSIGN(const Location place, locate(stream.device(), range));
  if (place.kind != GANTRY_MEMORY_SHARED) {
    const bool is_reached =
        place.device == nullptr && stream.device().handle().has(GANTRY_FEATURE_REACHES_HOST_MEMORY);
    return is_reached ? Status() : Status(GANTRY_ERROR_INVALID_ARGUMENT, "it is not shared memory");
  }
  return stream.add([&stream, range, to_host] {
    WorkInFlight nothing;
    Status moved = stream.submit(nothing, [&](Queue& queue, WorkTimer& /*timer*/) {
      return queue.prefetch(as_pointer(range.begin), range.bytes(), to_host);
    });
    return moved.is(GANTRY_ERROR_UNSUPPORTED) ? Status() : std::move(moved);
  });
}

}  // namespace gantry
