// Turns a copy of any number of dimensions into as few rectangles as it allows.
#pragma once

#include <span>
#include <vector>

#include "plugins-nextgen/common/copies/transfer.h"

namespace gantry {

struct Dimension {
  size_t count;
  size_t to_pitch;
  size_t from_pitch;
};

// `dimensions` come outermost first, and are used as scratch space. An empty copy appends nothing.
void append_rects(uintptr_t to, uintptr_t from, size_t element_bytes,
                  std::span<Dimension> dimensions, std::vector<Transfer::Rect>& rects);

}  // namespace gantry
