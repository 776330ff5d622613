#include "plugins-nextgen/common/devices/rect_copy.h"

#include <algorithm>

#include "support/text.h"

namespace gantry {
namespace {

constexpr size_t kBounceBytes = 32 * kMiB;

bool overlaps_itself(const Transfer::Rect& rect) {
  return rect.rows == 1 &&
         std::max(rect.to, rect.from) - std::min(rect.to, rect.from) < rect.row_bytes;
}

void copy_on_host(const Transfer::Rect& rect) {
  for (size_t row = 0; row < rect.rows; ++row) {
    std::memmove(as_pointer(rect.to + row * rect.to_pitch),
                 as_pointer(rect.from + row * rect.from_pitch), rect.row_bytes);
  }
}

Status copy_with_host(Device& device, gantry_direction direction,
                      std::span<const Transfer::Rect> rects, WorkSpan* span = nullptr) {
  const bool upload = direction == GANTRY_HOST_TO_DEVICE;
  Transfer transfer;
  auto submit = [&](Stream& stream) {
    if (const Transfer::Rect& first = rects.front(); rects.size() == 1 && first.rows == 1) {
      return stream.copier.move(direction, {upload ? first.from : first.to,
                                            upload ? first.to : first.from, first.row_bytes});
    }
    transfer.rects.assign(rects.begin(), rects.end());
    return stream.copier.move(direction, transfer, GANTRY_WORK_HOST_WAITS);
  };
  return device.run(submit, span);
}

// `part` fits in `bounce`.
Status relay_part(Device& to, Device& from, const Transfer::Rect& part, void* bounce) {
  Transfer::Rect down = part;
  down.to = as_address(bounce);
  down.to_pitch = part.row_bytes;
  GANTRY_TRY(copy_with_host(from, GANTRY_DEVICE_TO_HOST, {&down, 1}));
  Transfer::Rect up = part;
  up.from = as_address(bounce);
  up.from_pitch = part.row_bytes;
  return copy_with_host(to, GANTRY_HOST_TO_DEVICE, {&up, 1});
}

Status relay_through_host(Device& to, Device& from, const Transfer::Rect& rect) {
  const size_t width = std::min(rect.row_bytes, kBounceBytes);
  const size_t height = std::min(rect.rows, kBounceBytes / width);
  std::unique_ptr<std::byte[]> bounce(new (std::nothrow) std::byte[width * height]);
  if (bounce == nullptr) {
    return error(GANTRY_ERROR_OUT_OF_MEMORY, "out of host memory: cannot allocate {}",
                 format_size(width * height));
  }
  const size_t columns = divide_up(rect.row_bytes, width);
  for (size_t row = 0; row < rect.rows; row += height) {
    for (size_t i = 0; i < columns; ++i) {
      // In the order that an overlapping copy needs.
      const size_t offset = (rect.to > rect.from ? columns - 1 - i : i) * width;
      Transfer::Rect part = rect;
      part.to += row * rect.to_pitch + offset;
      part.from += row * rect.from_pitch + offset;
      part.row_bytes = std::min(width, rect.row_bytes - offset);
      part.rows = std::min(height, rect.rows - row);
      GANTRY_TRY(relay_part(to, from, part, bounce.get()));
    }
  }
  return {};
}

}  // namespace

Status copy_rects(Device* to, Device* from, std::span<const Transfer::Rect> rects, WorkSpan* span) {
  if (rects.empty()) {
    return {};
  }
  if (to == nullptr && from == nullptr) {
    std::ranges::for_each(rects, copy_on_host);
    return {};
  }
  if (from == nullptr) {
    return copy_with_host(*to, GANTRY_HOST_TO_DEVICE, rects, span);
  }
  if (to == nullptr) {
    return copy_with_host(*from, GANTRY_DEVICE_TO_HOST, rects, span);
  }
  const bool direct =
      to == from ? std::ranges::none_of(rects, overlaps_itself) : to->can_copy_from(*from);
  if (!direct) {
    for (const Transfer::Rect& rect : rects) {
      GANTRY_TRY(relay_through_host(*to, *from, rect));
    }
    return {};
  }
  auto submit = [&](Stream& stream) -> Status {
    for (const Transfer::Rect& rect : rects) {
      GANTRY_TRY(stream.copier.copy_on_device(rect, to == from ? nullptr : from->handle().get()));
    }
    return {};
  };
  return to->run(submit, span);
}

}  // namespace gantry
