#include "libomptarget/tasks/progress.h"

#include "libomptarget/tasks/workers.h"
#include "plugins-nextgen/common/devices/platform.h"
#include "plugins-nextgen/common/queues/abandon.h"
#include "plugins-nextgen/common/queues/waiting_time.h"
#include "runtime/process/runtime_entry.h"
#include "support/semaphore.h"

namespace gantry {
namespace {

constexpr auto kPollInterval = std::chrono::milliseconds(1);
// Until then the thread still polls, so whoever adds work need not pay for waking it.
constexpr auto kIdleBeforeSleep = std::chrono::milliseconds(20);
// For work that has no device's figure, such as a worker's.
constexpr Duration kLeastSpin = std::chrono::microseconds(200);

constinit std::atomic<int> urgency = 0;
constinit std::atomic<int> helpers = 0;

bool threads_must_hurry() {
  return urgency > 0 && helpers == 0;
}

void pause(Duration waited, Duration spin) {
  waited <= spin ? spin_once(waited) : nap(waited);
}

class Watcher {
 public:
  Watcher(Duration spin_time, Watcher* next_oldest) : spin(spin_time), older(next_oldest) {}

  void add(std::shared_ptr<Watched> watched) {
    {
      std::scoped_lock lock(added_mutex_);
      added_.push_back(std::move(watched));
    }
    ++count_;
    wake_from(threads_must_hurry() ? Rest::kPolling : Rest::kAsleep);
  }

  bool has_work() const { return count_ > 0; }
  void hurry() {
    if (has_work()) {
      wake_from(Rest::kPolling);
    }
  }

  // Whether anything has moved.
  bool poll() {
    ReadyTasks ready;
    const bool has_moved = has_work() && poll_all(ready);
    ready.run();
    return has_moved;
  }

  [[noreturn]] void serve() {
    for (Clock::time_point last_change = Clock::now();;) {
      if (poll()) {
        last_change = Clock::now();
      }
      const Duration waited = Clock::now() - last_change;
      if (has_work() && threads_must_hurry()) {
        pause(waited, spin);
      } else if (rest(has_work() || waited < kIdleBeforeSleep ? Rest::kPolling : Rest::kAsleep)) {
        last_change = Clock::now();
      }
    }
  }

  const Duration spin;
  Watcher* const older;

 private:
  enum class Rest { kAwake, kPolling, kAsleep };

  bool poll_all(ReadyTasks& ready) {
    const RuntimeEntry entry;
    const std::unique_lock polling(polling_mutex_, std::try_to_lock);
    if (!polling) {
      return false;
    }
    if (count_ > watched_.size()) {
      std::scoped_lock lock(added_mutex_);
      std::ranges::move(added_, std::back_inserter(watched_));
      added_.clear();
    }
    bool has_moved = false;
    count_ -= std::erase_if(watched_, [&](const std::shared_ptr<Watched>& each) {
      const Watched::Change change = each->poll(ready);
      has_moved |= change != Watched::Change::kNone;
      return change == Watched::Change::kOver;
    });
    return has_moved;
  }

  // True if it was woken. This thread sets `rest_` before it checks for work, and other threads add
  // work before they check `rest_`. So no wake-up is lost.
  bool rest(Rest depth) {
    rest_ = depth;
    bool was_woken = has_work() && (depth == Rest::kAsleep || threads_must_hurry());
    if (!was_woken && depth == Rest::kAsleep) {
      alarm_.acquire();
      was_woken = true;
    } else if (!was_woken) {
      was_woken = alarm_.try_acquire_for(kPollInterval);
    }
    rest_ = Rest::kAwake;
    return was_woken;
  }

  void wake_from(Rest depth) {
    if (rest_ >= depth && rest_.exchange(Rest::kAwake) != Rest::kAwake) {
      alarm_.release();
    }
  }

  std::mutex added_mutex_;
  std::vector<std::shared_ptr<Watched>> added_;
  std::mutex polling_mutex_;
  std::vector<std::shared_ptr<Watched>> watched_;
  std::atomic<size_t> count_ = 0;  // of both lists
  std::atomic<Rest> rest_ = Rest::kAwake;
  Semaphore alarm_;
};

constinit std::atomic<Watcher*> newest_watcher = nullptr;
// By the device's number, and last the host's.
constinit std::array<std::atomic<Watcher*>, Platform::kMaxDevices + 1> watchers{};

Watcher& watcher_of(const Device* device) {
  std::atomic<Watcher*>& watcher =
      device != nullptr ? watchers[device->handle().number()] : watchers.back();
  if (watcher == nullptr) [[unlikely]] {
    const Duration spin(device != nullptr ? device->handle().info().spin_nanoseconds : 0);
    std::unique_lock lock(graph_mutex());
    if (watcher == nullptr) {
      Watcher* made = new Watcher(std::max(spin, kLeastSpin), newest_watcher);
      watcher = newest_watcher = made;
      lock.unlock();
      start_own_thread("gantry-progress", [made] { made->serve(); });
    }
  }
  return *watcher;
}

void hurry_threads() {
  for (Watcher* each = newest_watcher; each != nullptr && threads_must_hurry();
       each = each->older) {
    each->hurry();
  }
}

class Condition : public Watched {
 public:
  Condition(std::function<bool()> is_over, std::function<void(ReadyTasks&)> then)
      : is_over_(std::move(is_over)), then_(std::move(then)) {
    change_urgency(1);
  }

  Change poll(ReadyTasks& ready) override {
    if (!is_over_()) {
      return Change::kNone;
    }
    change_urgency(-1);
    then_(ready);
    return Change::kOver;
  }

 private:
  const std::function<bool()> is_over_;
  const std::function<void(ReadyTasks&)> then_;
};

}  // namespace

void watch(const Device* device, std::shared_ptr<Watched> watched) {
  watcher_of(device).add(std::move(watched));
}

void when(std::function<bool()> is_over, std::function<void(ReadyTasks&)> then) {
  watch(nullptr, std::make_shared<Condition>(std::move(is_over), std::move(then)));
}

void change_urgency(int change) {
  if (urgency.fetch_add(change) == 0) {
    hurry_threads();
  }
}

bool help_until(const std::function<bool()>& is_over, Duration timeout) {
  if (is_over()) {
    return true;
  }
  const Waiting waiting(Waiting::For::kTasks);
  ++helpers;
  const Clock::time_point start = Clock::now();
  bool has_ended = false;
  for (Clock::time_point last_change = start, now = start; !has_ended && now - start < timeout;) {
    bool has_moved = false;
    Duration spin = kLeastSpin;
    for (Watcher* each = newest_watcher; each != nullptr; each = each->older) {
      spin = each->has_work() ? std::max(spin, each->spin) : spin;
      has_moved |= each->poll();
    }
    has_ended = is_over();
    now = Clock::now();
    if (has_moved) {
      last_change = now;
    } else if (!has_ended) {
      pause(now - last_change, spin);
    }
  }
  --helpers;
  hurry_threads();
  return has_ended;
}

void forget_parents_progress() {
  abandon(newest_watcher.exchange(nullptr));
  std::ranges::fill(watchers, nullptr);
  urgency = 0;
  helpers = 0;
}

}  // namespace gantry
