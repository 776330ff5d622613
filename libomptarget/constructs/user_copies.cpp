#include "libomptarget/constructs/user_copies.h"

#include "libomptarget/abi/source_names.h"
#include "libomptarget/abi/strided.h"
#include "libomptarget/constructs/deferred_work.h"
#include "libomptarget/devices/registry.h"
#include "libomptarget/diagnostics/info.h"
#include "plugins-nextgen/common/devices/rect_copy.h"

namespace gantry {
namespace {

Result<Place> locate(const char* role, const void* pointer, size_t offset, size_t bytes,
                     int number) {
  GANTRY_ASSIGN(TargetDevice * target, Registry::get().open_device(number));
  const AddressRange range = AddressRange::of(as_address(pointer) + offset, bytes);
  if (bytes == 0) {
    return Place{target, range.begin};
  }
  if (pointer == nullptr) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the {} is a null pointer", role);
  }
  if (range.end < range.begin) {
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "the {}'s {} bytes run past the end of memory",
                 role, bytes);
  }
  // Locking gave the program this address as the device's, but it is still plain host memory.
  if (target != nullptr &&
      target->device.pinned_ranges().is_locked_but_pageable(as_pointer(range.begin), bytes)) {
    return Place{nullptr, range.begin};
  }
  if (Status checked = memory_of(target).check(range); !checked.ok()) {
    return checked.within(fmt::format("the {} on {}", role, Place{target}.describe()));
  }
  return Place{target, range.begin};
}

struct RectSide {
  const char* role;
  const void* pointer;
  const size_t* offsets;
  const size_t* extents;
  int device;
  size_t Dimension::* pitch;
};

// Fills in this side's pitches.
Result<Place> locate_rect(const RectSide& side, size_t element_bytes,
                          std::span<Dimension> dimensions) {
  size_t pitch = element_bytes;
  size_t offset = 0;
  size_t bytes = element_bytes;
  for (size_t i = dimensions.size(); i-- > 0;) {
    const size_t count = dimensions[i].count;
    // The outermost extent plays no part in an address, and programs are careless with it.
    if (i > 0 && (count > side.extents[i] || side.offsets[i] > side.extents[i] - count)) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT,
                   "in dimension {}, {} elements from {} on do not fit in the {}'s {}", i, count,
                   side.offsets[i], side.role, side.extents[i]);
    }
    dimensions[i].*side.pitch = pitch;
    offset += side.offsets[i] * pitch;
    bytes = count == 0 || bytes == 0 ? 0 : bytes + (count - 1) * pitch;
    if (__builtin_mul_overflow(pitch, i > 0 ? side.extents[i] : count, &pitch)) {
      return error(GANTRY_ERROR_INVALID_ARGUMENT, "the {} is larger than all memory", side.role);
    }
  }
  return locate(side.role, side.pointer, offset, bytes, side.device);
}

template <class Run>
Status reported(const Copy& copy, Run run) {
  if (info_wanted(kInfoCopies) && copy.bytes() > 0) {
    log_always(GANTRY_LOG_INFO, "copying {} bytes from {} to {}", copy.bytes(),
               copy.from.describe(), copy.to.describe());
  }
  Status copied = run();
  if (copied.ok()) {
    return copied;
  }
  return copied.within(fmt::format("from {} to {}", copy.from.describe(), copy.to.describe()));
}

}  // namespace

std::string Place::describe() const {
  return target != nullptr ? target->device.handle().describe() : "the host";
}

Result<Copy> Copy::plain(void* to, const void* from, size_t bytes, size_t to_offset,
                         size_t from_offset, int to_device, int from_device) {
  Copy copy{};
  GANTRY_ASSIGN(copy.to, locate("destination", to, to_offset, bytes, to_device));
  GANTRY_ASSIGN(copy.from, locate("source", from, from_offset, bytes, from_device));
  copy.only = {copy.to.address, copy.from.address, bytes, 1, bytes, bytes};
  return copy;
}

Result<Copy> Copy::rectangular(void* to, const void* from, size_t element_bytes,
                               int dimension_count, const size_t* volume, const size_t* to_offsets,
                               const size_t* from_offsets, const size_t* to_extents,
                               const size_t* from_extents, int to_device, int from_device) {
  if (dimension_count < 1 || element_bytes == 0 || volume == nullptr || to_offsets == nullptr ||
      from_offsets == nullptr || to_extents == nullptr || from_extents == nullptr) {
    return Status(GANTRY_ERROR_INVALID_ARGUMENT,
                  "it needs at least one dimension, an element size, and all five arrays");
  }
  std::vector<Dimension> dimensions(dimension_count);
  for (int i = 0; i < dimension_count; ++i) {
    dimensions[i].count = volume[i];
  }
  Copy copy{};
  GANTRY_ASSIGN(copy.to, locate_rect({"destination", to, to_offsets, to_extents, to_device,
                                      &Dimension::to_pitch},
                                     element_bytes, dimensions));
  GANTRY_ASSIGN(copy.from, locate_rect({"source", from, from_offsets, from_extents, from_device,
                                        &Dimension::from_pitch},
                                       element_bytes, dimensions));
  append_rects(copy.to.address, copy.from.address, element_bytes, dimensions, copy.rects);
  return copy;
}

OrderTokens Copy::take_tokens() const {
  return {OrderToken::take(to.device()),
          from.target != to.target ? OrderToken::take(from.device()) : OrderToken()};
}

std::span<const Transfer::Rect> Copy::all() const {
  return only.row_bytes > 0 ? std::span(&only, 1) : std::span(rects);
}

size_t Copy::bytes() const {
  return all().empty() ? 0 : all().size() * all().front().rows * all().front().row_bytes;
}

Operation Copy::operation() const {
  return {Operation::Kind::kCopy, "", place_on(from.target, from.address),
          place_on(to.target, to.address), bytes()};
}

Status Copy::run(WorkSpan* span) const {
  return reported(*this, [&] { return copy_rects(to.device(), from.device(), all(), span); });
}

std::optional<Status> Copy::run_behind_deferred() const {
  const bool is_upload = from.target == nullptr;
  const Place& on_host = is_upload ? from : to;
  const Place& on_device = is_upload ? to : from;
  const bool is_plain = only.row_bytes > 0 && on_host.target == nullptr &&
                        on_device.target != nullptr && !OrderToken::is_order_kept();
  Stream* stream = is_plain ? DeferredWork::stream_for_copy(*on_device.target, bytes()) : nullptr;
  if (stream == nullptr) {
    return std::nullopt;
  }
  Status copied = reported(*this, [&] {
    Status submitted =
        stream->copier.move(is_upload ? GANTRY_HOST_TO_DEVICE : GANTRY_DEVICE_TO_HOST,
                            {on_host.address, on_device.address, bytes()});
    GANTRY_TRY(stream->queue->drain());
    return submitted;
  });
  DeferredWork::finish();
  return copied;
}

Result<Fill> Fill::of(void* address, int value, size_t bytes, int device) {
  GANTRY_ASSIGN(Place place, locate("destination", address, 0, bytes, device));
  return Fill{place, static_cast<uint8_t>(value), bytes};
}

OrderTokens Fill::take_tokens() const {
  return {OrderToken::take(place.device())};
}

Operation Fill::operation() const {
  return {Operation::Kind::kFill, "", {}, place_on(place.target, place.address), bytes};
}

Status Fill::run(WorkSpan* span) const {
  if (bytes == 0) {
    return {};
  }
  if (place.target == nullptr) {
    std::memset(as_pointer(place.address), value, bytes);
    return {};
  }
  auto submit = [&](Stream& stream) { return stream.copier.fill(place.address, value, bytes); };
  return on_device(place.target, place.device()->run(submit, span));
}

}  // namespace gantry
