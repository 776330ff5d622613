#include "libomptarget/tasks/host_work.h"

#include "libomptarget/tasks/libomp_tasks.h"
#include "libomptarget/tasks/progress.h"
#include "libomptarget/tasks/work_order.h"
#include "libomptarget/tasks/workers.h"

namespace gantry {
namespace {

// Most waits are over by then, and are spared the task.
constexpr auto kShortWait = std::chrono::milliseconds(10);

// Both functions are destroyed before the task finishes, since they may own an OrderToken or an
// event that other work waits for.
class HostWork : public Task {
 public:
  HostWork(std::function<bool()> may_begin, std::function<void()> work)
      : may_begin_(std::move(may_begin)), work_(std::move(work)) {}

 private:
  void start(ReadyTasks& ready) override {
    if (!may_begin_()) {
      when([this] { return may_begin_(); },
           [this, kept = shared_from_this()](ReadyTasks& then) { begin(then); });
    } else {
      begin(ready);
    }
  }

  void begin(ReadyTasks& ready) {
    may_begin_ = nullptr;
    if (work_ == nullptr) {
      finish(ready);
      return;
    }
    run_on_worker([this, kept = shared_from_this()](ReadyTasks& then) {
      std::exchange(work_, nullptr)();
      finish(then);
    });
  }

  std::function<bool()> may_begin_;
  std::function<void()> work_;
};

}  // namespace

void spawn_task(Dependences dependences, std::function<bool()> may_begin,
                std::function<void()> work) {
  if (!can_defer()) {
    await_dependences(dependences);
    work();
    return;
  }
  generate(std::make_shared<HostWork>(std::move(may_begin), std::move(work)), dependences,
           OrderToken::is_order_kept());
}

void spawn_waiting_task(Dependences dependences, std::function<bool(Duration)> is_over,
                        std::function<void()> work) {
  if (!can_defer()) {
    await_dependences(dependences);
    is_over(Duration::max());
    if (work != nullptr) {
      work();
    }
    return;
  }
  auto poll = [is_over = std::move(is_over)] { return is_over(Duration::zero()); };
  generate(std::make_shared<HostWork>(std::move(poll), std::move(work)), dependences, true);
}

Status wait_among_tasks(const std::function<Result<bool>(Duration)>& is_over) {
  GANTRY_ASSIGN(const bool was_short, is_over(kShortWait));
  if (was_short) {
    return {};
  }
  Status outcome;
  const abi::Dependence dependence = writing(&outcome);
  spawn_waiting_task({&dependence, 1}, [&](Duration timeout) {
    Result<bool> over = is_over(timeout);
    const bool is_done = !over.ok() || *over;
    outcome = over.take_status();
    return is_done;
  });
  await_dependences({&dependence, 1});
  return outcome;
}

}  // namespace gantry
