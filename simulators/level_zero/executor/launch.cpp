#include "simulators/level_zero/executor/launch.h"

#include <xmmintrin.h>

#include <algorithm>

#include "simulators/common/counter.h"
#include "simulators/level_zero/executor/work_group.h"
#include "support/text.h"

namespace gantry::sim::ze {
namespace {

Counter work_items("work-items");

constexpr uint64_t kTicksPerAdvance = 20000;
constexpr uint64_t kMaxResidentGroups = 64;
constexpr uint64_t kMaxResidentItems = 4096;
constexpr uint32_t kOddsOfMoreGroups = 256;

// The thread that runs kernels may be the program's, with -ffast-math or traps in force.
class DefaultFloatingPoint {
 public:
  DefaultFloatingPoint() { _mm_setcsr(_MM_MASK_MASK); }
  ~DefaultFloatingPoint() { _mm_setcsr(saved_); }

 private:
  unsigned saved_ = _mm_getcsr();
};

}  // namespace

Launch::Launch(const Dispatch& dispatch, const AddressSpace& space, Random random)
    : dispatch_(dispatch),
      space_(space),
      random_(random),
      memory_(space, dispatch.rights, dispatch.globals,
              fmt::format("kernel {}", in_quotes(dispatch.kernel->name))),
      first_group_(random_.next() % std::max<uint64_t>(volume(dispatch.groups), 1)) {}

Launch::~Launch() = default;

void Launch::start_groups() {
  uint64_t groups = volume(dispatch_.groups);
  while (resident_.size() < wanted_resident_ && started_groups_ < groups) {
    resident_.push_back(
        std::make_unique<WorkGroup>(*this, (first_group_ + started_groups_++) % groups));
    work_items.add(volume(dispatch_.group_size));
    note_progress();
  }
}

Launch::State Launch::advance() {
  DefaultFloatingPoint mode;
  has_progressed_ = false;
  for (uint64_t ticks = 0; ticks < kTicksPerAdvance;) {
    start_groups();
    if (resident_.empty()) {
      return State::kFinished;
    }
    for (const std::unique_ptr<WorkGroup>& group : resident_) {
      ticks += group->run_round();
      if (!fault_.empty()) {
        return State::kFaulted;
      }
    }
    std::erase_if(resident_, [](const auto& group) { return group->is_finished(); });
  }
  // Few groups at a time keep the caches warm, but these may be waiting for one that has not begun,
  // perhaps in a way that does not look like spinning.
  if (!has_progressed_ || random_.one_in(kOddsOfMoreGroups)) {
    uint64_t room = std::min(kMaxResidentGroups, kMaxResidentItems / volume(dispatch_.group_size));
    wanted_resident_ = std::min(2 * wanted_resident_, room);
  }
  return has_progressed_ ? State::kWorking : State::kSpinning;
}

}  // namespace gantry::sim::ze
