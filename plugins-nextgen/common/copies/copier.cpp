#include "plugins-nextgen/common/copies/copier.h"

#include <algorithm>

#include "support/log.h"

namespace gantry {
namespace {

constexpr size_t kPointerBytes = sizeof(uintptr_t);

void trace_copy(const DeviceHandle& device, gantry_direction direction, size_t bytes,
                bool synchronous) {
  constexpr std::string_view kNames[] = {"h2d", "d2h", "d2d"};
  log(GANTRY_LOG_TRACE, "device {}: copy {} {} {}", device.number(), kNames[direction], bytes,
      synchronous ? "sync" : "async");
}

bool skips_staging(const DeviceHandle& device, size_t bytes) {
  return device.info().direct_copy_bytes != 0 && bytes >= device.info().direct_copy_bytes;
}

template <class Range>
void sort_by_device(Range& range) {
  auto address = [](const auto& each) { return each.device; };
  if (!std::ranges::is_sorted(range, {}, address)) {
    std::ranges::sort(range, {}, address);
  }
}

// Those of the sorted pointers that overlap the item.
std::span<const Transfer::Pointer> pointers_in(const Transfer::Item& item,
                                               std::span<const Transfer::Pointer> pointers) {
  auto before = [&](const Transfer::Pointer& each) {
    return each.device + kPointerBytes <= item.device;
  };
  auto after = [&](const Transfer::Pointer& each) {
    return each.device >= item.device + item.bytes;
  };
  if (pointers.empty() || before(pointers.back()) || after(pointers.front())) {
    return pointers.first(0);
  }
  const auto first = std::ranges::partition_point(pointers, before);
  return {first, std::find_if(first, pointers.end(), after)};
}

bool can_share_copy(gantry_direction direction, const Transfer::Item& first, uintptr_t end,
                    const Transfer::Item& next) {
  if (first.allocation == nullptr || next.allocation != first.allocation) {
    return false;
  }
  const bool may_bridge = direction == GANTRY_DEVICE_TO_HOST || first.allocation_is_new;
  return next.device <= end + (may_bridge ? Transfer::kLargestBridgedGap : 0);
}

}  // namespace

Copier::Route Copier::choose_route(gantry_direction direction, uintptr_t host, size_t extent,
                                   size_t bytes) {
  const bool large = !queues(bytes);
  void* pinned = pinned_.device_address(as_pointer(host), extent, large || asks_plugin(bytes));
  const Route route = {large && pinned == nullptr, as_address(pinned)};
  trace_copy(device_, direction, bytes, route.synchronous);
  return route;
}

Status Copier::move(gantry_direction direction, const Transfer::Item& item) {
  single_.items.assign(1, item);
  return move(direction, single_, GANTRY_WORK_HOST_WAITS);
}

Status Copier::move(gantry_direction direction, Transfer& transfer, uint32_t work_flags) {
  sort_by_device(transfer.pointers);
  auto repeats = std::ranges::unique(transfer.pointers, {}, &Transfer::Pointer::device);
  transfer.pointers.erase(repeats.begin(), repeats.end());
  const std::span<const Transfer::Pointer> pointers = transfer.pointers;
  pointer_covered_.assign(pointers.size(), false);

  pieces_.clear();
  alone_.clear();
  for (const Transfer::Item& item : transfer.items) {
    const Route route = choose_route(direction, item.host, item.bytes, item.bytes);
    const std::span<const Transfer::Pointer> inside = pointers_in(item, pointers);
    if ((route.synchronous || route.pinned_address != 0) && !stager_.mirrors(item)) {
      alone_.emplace_back(item, route);
    } else {
      cut_around_pointers(direction, item, inside);
    }
    for (const Transfer::Pointer& pointer : inside) {
      pointer_covered_[&pointer - pointers.data()] = true;
    }
  }
  for (size_t i = 0; i < pointers.size() && direction == GANTRY_HOST_TO_DEVICE; ++i) {
    if (!pointer_covered_[i]) {
      trace_copy(device_, direction, kPointerBytes, false);
      add_pointer(pointers[i], pointers[i].allocation);
    }
  }

  // The packed copies go first, because they may bridge the place of an item that goes alone.
  GANTRY_TRY(send_pieces(direction, alone_.empty() ? work_flags : 0));
  for (const auto& [item, route] : alone_) {
    const bool last = &item == &alone_.back().first;
    GANTRY_TRY(
        move_alone(direction, item, route, pointers_in(item, pointers), last ? work_flags : 0));
  }
  for (const Transfer::Rect& rect : transfer.rects) {
    GANTRY_TRY(move_rect(direction, rect));
  }
  return {};
}

void Copier::cut_around_pointers(gantry_direction direction, const Transfer::Item& item,
                                 std::span<const Transfer::Pointer> pointers) {
  const uintptr_t end = item.device + item.bytes;
  // The pieces of one item can always share a copy.
  const void* allocation = item.allocation != nullptr ? item.allocation : as_pointer(item.device);
  uintptr_t at = item.device;
  auto add_data_up_to = [&](uintptr_t stop) {
    if (at < stop) {
      pieces_.push_back(
          {item.host + (at - item.device), at, stop - at, allocation, item.allocation_is_new});
    }
  };
  for (const Transfer::Pointer& pointer : pointers) {
    add_data_up_to(pointer.device);
    if (direction == GANTRY_HOST_TO_DEVICE) {
      add_pointer(pointer, allocation);
    }
    at = pointer.device + kPointerBytes;
  }
  add_data_up_to(end);
}

void Copier::add_pointer(const Transfer::Pointer& pointer, const void* allocation) {
  pieces_.push_back({as_address(&pointer.value), pointer.device, kPointerBytes, allocation,
                     pointer.allocation_is_new});
}

Status Copier::move_alone(gantry_direction direction, const Transfer::Item& item, Route route,
                          std::span<const Transfer::Pointer> pointers, uint32_t work_flags) {
  if (route.synchronous) {
    GANTRY_TRY(queue_.drain());
    work_flags = GANTRY_WORK_HOST_WAITS;
  }
  pieces_.clear();
  cut_around_pointers(direction, item, pointers);
  const bool whole = pieces_.size() == 1 && pieces_.front().host == item.host &&
                     pieces_.front().bytes == item.bytes;
  if (whole && route.pinned_address != 0) {
    return send_directly(direction, {route.pinned_address, item.device, item.bytes}, work_flags);
  }
  if (whole && skips_staging(device_, item.bytes) && device_.has(GANTRY_FEATURE_COPIES_PAGEABLE)) {
    GANTRY_TRY(send_directly(direction, item, work_flags));
  } else {
    GANTRY_TRY(send_pieces(direction, work_flags));
  }
  return route.synchronous ? queue_.drain() : Status();
}

Status Copier::send_pieces(gantry_direction direction, uint32_t work_flags) {
  if (device_.has(GANTRY_FEATURE_NEEDS_NO_STAGING)) {
    for (const Transfer::Item& piece : pieces_) {
      GANTRY_TRY(send_directly(direction, piece, &piece == &pieces_.back() ? work_flags : 0));
    }
    return {};
  }
  std::erase_if(pieces_, [&](const Transfer::Item& piece) {
    const bool mirrored = stager_.mirrors(piece);
    if (mirrored) {
      stager_.move_through_mirror(direction, piece);
    }
    return mirrored;
  });
  sort_by_device(pieces_);
  for (std::span<const Transfer::Item> rest = pieces_; !rest.empty();) {
    uintptr_t end = rest.front().device + rest.front().bytes;
    size_t count = 1;
    for (; count < rest.size() && can_share_copy(direction, rest.front(), end, rest[count]);
         ++count) {
      end = std::max(end, rest[count].device + rest[count].bytes);
    }
    GANTRY_TRY(
        stager_.move(direction, rest.first(count), end, count == rest.size() ? work_flags : 0));
    rest = rest.subspan(count);
  }
  return {};
}

Status Copier::send_directly(gantry_direction direction, const Transfer::Item& piece,
                             uint32_t work_flags) {
  const bool upload = direction == GANTRY_HOST_TO_DEVICE;
  const gantry_copy copy = {direction, as_pointer(upload ? piece.device : piece.host),
                            as_pointer(upload ? piece.host : piece.device), piece.bytes};
  return queue_.copy(copy, work_flags);
}

Status Copier::move_rect(gantry_direction direction, const Transfer::Rect& rect) {
  const bool upload = direction == GANTRY_HOST_TO_DEVICE;
  const uintptr_t host = upload ? rect.from : rect.to;
  const uintptr_t device = upload ? rect.to : rect.from;
  const size_t host_pitch = upload ? rect.from_pitch : rect.to_pitch;
  const size_t device_pitch = upload ? rect.to_pitch : rect.from_pitch;
  const Route route = choose_route(direction, host, (rect.rows - 1) * host_pitch + rect.row_bytes,
                                   rect.rows * rect.row_bytes);
  if (route.synchronous) {
    GANTRY_TRY(queue_.drain());
  }

  Status sent;
  if (route.pinned_address != 0 || device_.has(GANTRY_FEATURE_NEEDS_NO_STAGING)) {
    Transfer::Rect direct = rect;
    (upload ? direct.from : direct.to) = route.pinned_address != 0 ? route.pinned_address : host;
    sent = send_rect(direction, direct, nullptr);
  } else {
    const bool has_slot = device_.table().copy_rect != nullptr;
    sent = has_slot ? stager_.move_rect(direction, rect) : Status();
    if (!has_slot || sent.is(GANTRY_ERROR_UNSUPPORTED)) {
      pieces_.clear();
      for (size_t row = 0; row < rect.rows; ++row) {
        pieces_.push_back(
            {host + row * host_pitch, device + row * device_pitch, rect.row_bytes, &rect});
      }
      sent = send_pieces(direction, 0);
    }
  }
  GANTRY_TRY(std::move(sent));
  return route.synchronous ? queue_.drain() : Status();
}

// For memory that the plugin can copy as it is.
Status Copier::send_rect(gantry_direction direction, const Transfer::Rect& rect,
                         gantry_device* source) {
  const gantry_copy row = {direction, as_pointer(rect.to), as_pointer(rect.from), rect.row_bytes,
                           source};
  return queue_.copy_rows({row, rect.rows, rect.to_pitch, rect.from_pitch}, GANTRY_WORK_HOST_WAITS);
}

Status Copier::copy_on_device(const Transfer::Rect& rect, gantry_device* source) {
  const size_t bytes = rect.rows * rect.row_bytes;
  const bool synchronous = bytes >= device_.info().max_async_copy_bytes;
  trace_copy(device_, GANTRY_DEVICE_TO_DEVICE, bytes, synchronous);
  if (synchronous) {
    GANTRY_TRY(queue_.drain());
  }
  GANTRY_TRY(send_rect(GANTRY_DEVICE_TO_DEVICE, rect, source));
  return synchronous ? queue_.drain() : Status();
}

Status Copier::fill(uintptr_t device, uint8_t value, size_t bytes) {
  log(GANTRY_LOG_TRACE, "device {}: fill {}", device_.number(), bytes);
  if (Status filled = queue_.fill(as_pointer(device), value, bytes, GANTRY_WORK_HOST_WAITS);
      !filled.is(GANTRY_ERROR_UNSUPPORTED)) {
    return filled;
  }
  const std::vector<uint8_t> pattern(std::min(bytes, StagingPool::kBufferBytes), value);
  pieces_.clear();
  for (size_t offset = 0; offset < bytes; offset += pattern.size()) {
    pieces_.push_back(
        {as_address(pattern.data()), device + offset, std::min(pattern.size(), bytes - offset)});
  }
  Status sent = send_pieces(GANTRY_HOST_TO_DEVICE, GANTRY_WORK_HOST_WAITS);
  GANTRY_TRY(queue_.drain());
  return sent;
}

bool Copier::queues(size_t pageable_bytes) const {
  return pageable_bytes < device_.info().max_async_copy_bytes &&
         !skips_staging(device_, pageable_bytes);
}

bool Copier::should_mirror(size_t bytes) const {
  return bytes > 0 && bytes <= Stager::kReadAheadLimit && queues(bytes) &&
         !device_.has(GANTRY_FEATURE_NEEDS_NO_STAGING);
}

}  // namespace gantry
