#include "plugins-nextgen/common/queues/waiting_time.h"

#include <utility>

#include "support/system/fork.h"

namespace gantry {
namespace {

// Waits that may overlap, and how much of them is yet to be claimed.
class Ledger {
 public:
  // These two say whether the wait is the only one.
  bool begin(Clock::time_point now) {
    until_ = waits_ == 0 ? now : until_;
    return waits_++ == 0;
  }
  bool end(Clock::time_point now) {
    catch_up(now);
    return --waits_ == 0;
  }

  Duration claim(Clock::time_point until) {
    catch_up(Clock::now());
    const Duration later = std::clamp(until_ - until, {}, unclaimed_);
    return std::exchange(unclaimed_, later) - later;
  }
  void drop_finished() { unclaimed_ = waits_ > 0 ? unclaimed_ : Duration(); }

 private:
  void catch_up(Clock::time_point now) {
    if (waits_ > 0 && now > until_) {
      unclaimed_ += now - std::exchange(until_, now);
    }
  }

  uint32_t waits_ = 0;
  Duration unclaimed_{};
  Clock::time_point until_;  // the end of what is unclaimed
};

struct ThisThread {
  bool is_left_out = false;
  uint32_t waits_for_tasks = 0;
  Clock::time_point began;
  Ledger ledger;
};

struct ForTasks {
  ForkSafeMutex mutex;
  Ledger ledger;
};

constinit thread_local ThisThread this_thread;
constinit ForTasks* for_tasks = nullptr;
constinit std::atomic<uint64_t> all_waits = 0;
constinit std::atomic<Duration::rep> all_time = 0;

}  // namespace

void Waiting::start_counting() {
  for_tasks = new ForTasks;
  is_counting_ = true;
}

void Waiting::leave_out_this_thread() {
  this_thread.is_left_out = true;
}

Waiting::Totals Waiting::totals() {
  return {all_waits, Duration(all_time)};
}

void Waiting::begin() const {
  ThisThread& thread = this_thread;
  if (thread.is_left_out) {
    return;
  }
  const Clock::time_point now = Clock::now();
  if (thread.ledger.begin(now)) {
    thread.began = now;
  }
  if (what_ == For::kTasks) {
    ++thread.waits_for_tasks;
    std::scoped_lock lock(for_tasks->mutex);
    for_tasks->ledger.begin(now);
  }
}

void Waiting::end() const {
  ThisThread& thread = this_thread;
  if (thread.is_left_out) {
    return;
  }
  const Clock::time_point now = Clock::now();
  if (thread.ledger.end(now)) {
    ++all_waits;
    all_time += (now - thread.began).count();
  }
  if (what_ == For::kTasks) {
    --thread.waits_for_tasks;
    thread.ledger.drop_finished();
    std::scoped_lock lock(for_tasks->mutex);
    for_tasks->ledger.end(now);
    for_tasks->ledger.drop_finished();
  }
}

Duration Waiting::claim(Clock::time_point until) {
  ThisThread& thread = this_thread;
  if (for_tasks == nullptr || (!thread.is_left_out && thread.waits_for_tasks == 0)) {
    return thread.ledger.claim(until);
  }
  std::scoped_lock lock(for_tasks->mutex);
  return for_tasks->ledger.claim(until);
}

void Waiting::drop_unclaimed() {
  this_thread.ledger.drop_finished();
}

}  // namespace gantry
