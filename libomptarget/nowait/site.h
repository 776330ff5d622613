// What is known of one `nowait` construct's routine on one device. A site is never destroyed.
//
// Any thread may call anything here. Once a site has been met, finding it usually takes no lock.
#pragma once

#include <atomic>

#include "libomptarget/abi/libomp.h"
#include "libomptarget/nowait/saved_values.h"

namespace gantry {

struct TargetDevice;

class Site {
 public:
  // It is kept for each device, since the routine's first run there is also what loads the image.
  enum class Knowledge { kNone, kMet, kOnlyCallsUs };
  using Key = std::pair<abi::TaskRoutine, const TargetDevice*>;

  static Site& of(Key key);
  // A library has gone, and other routines may come to lie where its were.
  static void forget_all();

  explicit Site(Key key) : key_(std::move(key)) {}

  // Null until they are known. What these two give lasts for good.
  const SavedValues::Places* places() const { return places_.load(std::memory_order_acquire); }
  const SavedValues::Places* learn(SavedValues::Places places);

  std::atomic<Knowledge> knowledge = Knowledge::kNone;

 private:
  const Key key_;
  std::atomic<const SavedValues::Places*> places_ = nullptr;
};

}  // namespace gantry
