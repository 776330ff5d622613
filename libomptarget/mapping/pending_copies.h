// The host ranges whose copies one construct has decided on, but that have not landed yet.
//
// Counts change under the table's lock, and bytes move outside it. Another construct that touches
// these ranges waits for them first, which is what makes each map atomic. No copy that is listed
// here is queued behind a kernel, except one that its own thread has deferred.
//
// `seal` is called by the owner without the table's lock; everything else needs it.
#pragma once

#include <atomic>
#include <optional>
#include <vector>

#include "plugins-nextgen/common/queues/queue.h"
#include "support/address_range.h"

namespace gantry {

class PendingCopies {
 public:
  void reset() {
    ranges_.clear();
    tidy_ = false;
    sealed_.store(false, std::memory_order_relaxed);
  }
  void add(AddressRange range) { ranges_.push_back(range); }
  bool empty() const { return ranges_.empty(); }
  bool overlaps(AddressRange range);

  // All has been submitted, and is over at `fence`.
  void seal(Fence fence) {
    fence_ = fence;
    sealed_.store(true, std::memory_order_release);
  }
  // Empty while the owner is still submitting.
  std::optional<Fence> fence() const {
    return sealed_.load(std::memory_order_acquire) ? std::optional(fence_) : std::nullopt;
  }

 private:
  std::vector<AddressRange> ranges_;
  bool tidy_ = false;  // sorted and disjoint; most lists are never looked at
  std::atomic<bool> sealed_ = false;
  Fence fence_;
};

}  // namespace gantry
