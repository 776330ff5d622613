#include "libomptarget/abi/strided.h"

#include <algorithm>

namespace gantry {
namespace {

void repeat(Transfer::Rect rect, std::span<const Dimension> outer,
            std::vector<Transfer::Rect>& rects) {
  if (outer.empty()) {
    rects.push_back(rect);
    return;
  }
  for (size_t i = 0; i < outer.front().count; ++i) {
    repeat(rect, outer.subspan(1), rects);
    rect.to += outer.front().to_pitch;
    rect.from += outer.front().from_pitch;
  }
}

}  // namespace

void append_rects(uintptr_t to, uintptr_t from, size_t element_bytes,
                  std::span<Dimension> dimensions, std::vector<Transfer::Rect>& rects) {
  if (element_bytes == 0 || std::ranges::count(dimensions, 0U, &Dimension::count) > 0) {
    return;
  }
  auto singles = std::ranges::remove(dimensions, 1U, &Dimension::count);
  dimensions = dimensions.first(dimensions.size() - singles.size());

  Transfer::Rect rect = {to, from, element_bytes, 1, element_bytes, element_bytes};
  for (; !dimensions.empty(); dimensions = dimensions.first(dimensions.size() - 1)) {
    const Dimension& inner = dimensions.back();
    const bool continues = inner.to_pitch == rect.rows * rect.to_pitch &&
                           inner.from_pitch == rect.rows * rect.from_pitch;
    if (continues && rect.rows == 1) {
      rect.row_bytes *= inner.count;
      rect.to_pitch = rect.row_bytes;
      rect.from_pitch = rect.row_bytes;
    } else if (continues) {
      rect.rows *= inner.count;
    } else if (rect.rows == 1 && std::min(inner.to_pitch, inner.from_pitch) >= rect.row_bytes) {
      rect.rows = inner.count;
      rect.to_pitch = inner.to_pitch;
      rect.from_pitch = inner.from_pitch;
    } else {
      break;
    }
  }
  repeat(rect, dimensions, rects);
}

}  // namespace gantry
