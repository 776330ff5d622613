#include "plugins-nextgen/common/in_place_trial.h"

#include <utility>

#include "support/settings.h"

namespace gantry {
namespace {

// In the order of GANTRY_IN_PLACE's values.
enum class Choice { kAuto, kNever, kAlways };

// A try can cost a hundred times the kernel, and save only the two copies. A reduction touches its
// result once, so the odds are better there.
constexpr Duration kLongestTried = std::chrono::microseconds(40);
constexpr Duration kLongestReductionTried = std::chrono::microseconds(500);
// In launches. It lets a try outlive an interrupt, but not a lasting change.
constexpr int kMostCredit = 16;
constexpr int kLossesRepaid = 50;
// A few scalars, each on its own cache line at worst.
constexpr size_t kMostResultBytes = 256;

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

// A scalar may be a count of passes. In a reduction it is more likely a solver's coefficient, which
// differs every time.
void WorkSignature::add_scalar(uint64_t slot, size_t bytes) {
  // One that is shorter than its slot leaves garbage in the rest.
  const uint64_t mask = bytes < sizeof slot ? (uint64_t{1} << 8 * bytes) - 1 : UINT64_MAX;
  mix(reduces_ ? bytes : slot & mask);
}

bool InPlaceChooser::start_region(const WorkSignature& work) {
  const auto choice = static_cast<Choice>(settings().number(Setting::kInPlace));
  if (choice != Choice::kAuto) {
    return choice == Choice::kAlways;
  }
  started_ = Clock::now();
  reduces_ = work.reduces();
  return trial_.choose_in_place(work.value());
}

void InPlaceChooser::end_region(size_t small_bytes) {
  if (const auto started = std::exchange(started_, {}); started && small_bytes > 0) {
    trial_.record(Clock::now() - *started, reduces_ && small_bytes <= kMostResultBytes);
  }
}

}  // namespace gantry
