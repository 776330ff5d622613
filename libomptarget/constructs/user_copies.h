// The copies and fills that a program asks for through a routine. Each is checked when it is made,
// and may then be run by any thread.
#pragma once

#include "libomptarget/devices/target_device.h"
#include "libomptarget/tasks/work_order.h"

namespace gantry {

struct Place {
  Device* device() const { return device_of(target); }
  std::string describe() const;

  TargetDevice* target;  // null for the host
  uintptr_t address;
};

// A routine's place among the work of each device that it touches.
struct OrderTokens {
  OrderToken to;
  OrderToken from;
};

struct Copy {
  // From the arguments of omp_target_memcpy, and of omp_target_memcpy_rect.
  static Result<Copy> plain(void* to, const void* from, size_t bytes, size_t to_offset,
                            size_t from_offset, int to_device, int from_device);
  static Result<Copy> rectangular(void* to, const void* from, size_t element_bytes,
                                  int dimension_count, const size_t* volume,
                                  const size_t* to_offsets, const size_t* from_offsets,
                                  const size_t* to_extents, const size_t* from_extents,
                                  int to_device, int from_device);

  OrderTokens take_tokens() const;
  Operation operation() const;
  // `span` is null unless the work is to be timed.
  Status run(WorkSpan* span) const;
  // The same on the stream of the thread's deferred work, so that one wait ends both. Empty if it
  // has done nothing.
  std::optional<Status> run_behind_deferred() const;

  std::span<const Transfer::Rect> all() const;
  size_t bytes() const;

  Place to;
  Place from;
  Transfer::Rect only;                // for a plain copy, which thus allocates nothing
  std::vector<Transfer::Rect> rects;  // otherwise
};

struct Fill {
  static Result<Fill> of(void* address, int value, size_t bytes, int device);

  OrderTokens take_tokens() const;
  Operation operation() const;
  Status run(WorkSpan* span) const;

  Place place;
  uint8_t value;
  size_t bytes;
};

}  // namespace gantry
