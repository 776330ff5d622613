#include "plugins-nextgen/common/in_place_trial.h"

namespace gantry {
namespace {

// A try can cost a hundred times the kernel, and save only the two copies. A reduction touches its
// result once, so the odds are better there.
constexpr Duration kLongestTried = std::chrono::microseconds(40);
constexpr Duration kLongestReductionTried = std::chrono::microseconds(500);
// In launches. It lets a try outlive an interrupt, but not a lasting change.
constexpr int kMostCredit = 16;
constexpr int kLossesRepaid = 50;

}  // namespace

bool InPlaceTrial::choose_in_place(uint64_t signature) {
  if (signature != signature_) {
    signature_ = signature;
    in_place_ = false;
    with_copies_ = Duration::max();
    launches_before_try_ = std::max(launches_before_try_, kLaunchesBeforeATry);
  }
  return in_place_;
}

void InPlaceTrial::record(Duration took, bool only_results) {
  if (!in_place_) {
    with_copies_ = std::clamp(took, Duration(1), with_copies_);
    launches_before_try_ = std::max<int64_t>(launches_before_try_ - 1, 0);
    in_place_ = launches_before_try_ == 0 &&
                with_copies_ <= (only_results ? kLongestReductionTried : kLongestTried);
    credit_ = in_place_ ? with_copies_ : Duration::zero();
    return;
  }
  credit_ = std::min(credit_ + with_copies_ - took, kMostCredit * with_copies_);
  if (credit_ < Duration::zero()) {
    const Duration lost = with_copies_ - credit_;
    launches_before_try_ = kLossesRepaid * lost / with_copies_;
    in_place_ = false;
    with_copies_ = Duration::max();
  }
}

}  // namespace gantry
