// Decides how one stream's copies travel: queued or at once, alone or packed, direct or staged.
//
// An item at or above the device's threshold drains the stream, and is complete when the call
// returns. Smaller items, and those in pinned memory, are queued; the caller waits for the stream
// before it touches their host memory or changes the Transfer. Only the stream's borrower calls it.
#pragma once

#include "plugins-nextgen/common/copies/stager.h"
#include "plugins-nextgen/common/memory/pinned_ranges.h"

namespace gantry {

class Copier {
 public:
  Copier(DeviceHandle& device, Queue& queue, Stager& stager, PinnedRanges& pinned)
      : device_(device), queue_(queue), stager_(stager), pinned_(pinned) {}

  // Between the host and the device. `work_flags` go to the last copy.
  Status move(gantry_direction direction, Transfer& transfer, uint32_t work_flags);
  Status move(gantry_direction direction, const Transfer::Item& item);
  // From this device, or from `source` if that is not null, which must be an enabled peer.
  Status copy_on_device(const Transfer::Rect& rect, gantry_device* source);
  Status fill(uintptr_t device, uint8_t value, size_t bytes);

  // Whether the plugin is asked if that much host memory is pinned. For less, staging is cheaper.
  static bool asks_plugin(size_t bytes) { return bytes >= 64 * kKiB; }
  // Whether a copy of that much pageable memory returns before it is complete.
  bool queues(size_t pageable_bytes) const;
  // Whether this many bytes would be staged and queued. Only then is it worth reading them ahead,
  // or keeping them in place, which the stager calls a mirror.
  bool should_mirror(size_t bytes) const;

 private:
  struct Route {
    bool synchronous;
    uintptr_t pinned_address;  // zero for pageable memory
  };

  Route choose_route(gantry_direction direction, uintptr_t host, size_t extent, size_t bytes);
  void cut_around_pointers(gantry_direction direction, const Transfer::Item& item,
                           std::span<const Transfer::Pointer> pointers);
  void add_pointer(const Transfer::Pointer& pointer, const void* allocation);
  Status move_alone(gantry_direction direction, const Transfer::Item& item, Route route,
                    std::span<const Transfer::Pointer> pointers, uint32_t work_flags);
  Status move_rect(gantry_direction direction, const Transfer::Rect& rect);
  Status send_pieces(gantry_direction direction, uint32_t work_flags);
  Status send_directly(gantry_direction direction, const Transfer::Item& piece,
                       uint32_t work_flags);
  Status send_rect(gantry_direction direction, const Transfer::Rect& rect, gantry_device* source);

  DeviceHandle& device_;
  Queue& queue_;
  Stager& stager_;
  PinnedRanges& pinned_;

  // Kept for their capacity.
  std::vector<Transfer::Item> pieces_;
  std::vector<std::pair<Transfer::Item, Route>> alone_;
  std::vector<bool> pointer_covered_;
  Transfer single_;
};

}  // namespace gantry
