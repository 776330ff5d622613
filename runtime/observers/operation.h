// One thing that the runtime does for a program, as profilers are told of it.
#pragma once

#include "plugins-nextgen/common/queues/work_timer.h"

namespace gantry {

struct Operation {
  enum class Kind : uint8_t {
    kAllocate,
    kFree,
    kAssociate,
    kDisassociate,
    kCopy,
    kFill,
    kKernel,
    kLoadImage,
    kUnloadImage,
  };

  struct Place {
    const DeviceHandle* device = nullptr;  // null for the host
    uintptr_t address = 0;
  };

  // The device that does it, or null.
  const DeviceHandle* device() const { return to.device != nullptr ? to.device : from.device; }

  Kind kind;
  const char* name = "";  // as in "a[0:n]", or a kernel's symbol; it lasts for good
  // Except in a copy, `to` is on the device, and `from` is its twin on the host if it has one.
  Place from;
  Place to;
  size_t bytes = 0;
  // Of a copy: it is whole, and is made because its mapping begins or ends.
  bool is_due_to_mapping = false;

  uint64_t teams = 0;
  uint32_t threads = 0;

  // Known when the activity ends. Copies that travel together divide their time by their sizes.
  WorkSpan span;
  size_t companions = 0;

  uint64_t ompt_id = 0;
};

// Of a copy or a fill: "to device: a[0:n]", or with its size if it has no name.
std::string describe_transfer(const Operation& operation);

}  // namespace gantry
