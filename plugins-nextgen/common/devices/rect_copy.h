// Copies between any two places: the host, a device, or two devices of any vendors.
//
// Any thread may call it. The devices are open, and the copy is complete on return.
#pragma once

#include <span>

#include "plugins-nextgen/common/devices/device.h"

namespace gantry {

// A null device is the host. No rect is empty. One with a single row may overlap itself.
// `span` is as for Device::run, and is left alone unless one stream does the whole copy: that of
// `to`, or else of `from`.
Status copy_rects(Device* to, Device* from, std::span<const Transfer::Rect> rects,
                  WorkSpan* span = nullptr);

}  // namespace gantry
