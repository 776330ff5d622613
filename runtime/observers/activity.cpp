#include "runtime/observers/activity.h"

#include <unistd.h>

#include <algorithm>

#include "plugins-nextgen/common/queues/waiting_time.h"

namespace gantry {

void Observer::start_observing() {
  next_ = first_;
  first_ = this;
}

bool Observer::any_is_interested() {
  Observer* observer = first_;
  while (observer != nullptr && !observer->is_interested()) {
    observer = observer->next_;
  }
  return observer != nullptr;
}

void Observer::flush_all() {
  for (Observer* observer = first_; observer != nullptr; observer = observer->next_) {
    observer->flush();
  }
}

Activity::Activity(Subject begun, std::vector<Observer*> observers, std::vector<Operation>* planned)
    : subject(std::move(begun)),
      thread(gettid()),
      observers_(std::move(observers)),
      is_timed_(std::ranges::any_of(observers_, &Observer::needs_times)),
      planned_(planned) {
  Waiting::drop_unclaimed();
}

std::unique_ptr<Activity> Activity::begin(Subject subject, std::vector<Operation>* planned) {
  std::vector<Observer*> interested;
  for (Observer* observer = Observer::first_; observer != nullptr; observer = observer->next_) {
    if (observer->is_interested()) {
      interested.push_back(observer);
    }
  }
  if (interested.empty()) {
    return nullptr;
  }
  std::unique_ptr<Activity> activity(
      new Activity(std::move(subject), std::move(interested), planned));
  for (Observer* observer : activity->observers_) {
    observer->activity_begins(*activity);
  }
  return activity;
}

template <class Work>
Status Activity::announce(const Operation& operation, Work work) {
  Operation& listed = operations.emplace_back(operation);
  for (Observer* observer : observers_) {
    observer->operation_begins(*this, listed);
  }
  Status outcome = work(listed);
  for (Observer* observer : observers_) {
    observer->operation_submitted(*this, listed);
  }
  if (!outcome.ok()) {
    operations.pop_back();
  }
  return outcome;
}

Status Activity::perform(const Operation& operation,
                         const std::function<Status(Operation&)>& work) {
  return announce(operation, [&](Operation& listed) {
    const Clock::time_point start = Clock::now();
    Status outcome = work(listed);
    if (!listed.span.stream) {
      listed.span = {start, Clock::now()};
    }
    return outcome;
  });
}

// Tools expect one operation to end before the next begins, so the first stands for the submission.
Status Activity::submit_piece(std::span<const Operation> together, WorkTimer& timer,
                              const std::function<Status()>& submit) {
  timer_ = &timer;
  // The timer has a piece even if the submission fails.
  Batch untimed{};
  Batch& batch = is_timed_ ? batches_.emplace_back(operations.size(), 0) : untimed;
  for (const Operation& operation : together) {
    GANTRY_TRY(announce(operation, [&](Operation& /*listed*/) {
      return &operation == &together.front() ? submit() : Status();
    }));
    ++batch.count;
  }
  return {};
}

Status Activity::launch(const Launch& launch, Queue& queue, uint32_t work_flags, WorkTimer& timer) {
  const Operation operation = {.kind = Operation::Kind::kKernel,
                               .name = launch.kernel.lasting_name,
                               .to = {&queue.device()},
                               .teams = launch.shape.block_count(),
                               .threads = launch.shape.thread_count()};
  for (Observer* observer : observers_) {
    observer->kernel_is_launched(*this, launch, queue.device());
  }
  auto submit = [&](LaunchTimestamps* times) { return launch.submit(queue, work_flags, times); };
  return submit_piece({&operation, 1}, timer,
                      [&] { return is_timed_ ? timer.time_launch(submit) : submit(nullptr); });
}

Status Activity::submit(std::span<const Operation> together, WorkTimer& timer,
                        const std::function<Status()>& submit) {
  if (together.empty()) {
    return submit();
  }
  return submit_piece(together, timer, [&] { return is_timed_ ? timer.time(submit) : submit(); });
}

std::vector<Operation> Activity::take_planned(
    const std::function<bool(const Operation&)>& is_wanted) {
  std::vector<Operation> taken;
  if (planned_ != nullptr) {
    std::ranges::copy_if(*planned_, std::back_inserter(taken), is_wanted);
    std::erase_if(*planned_, is_wanted);
  }
  return taken;
}

void Activity::report_planned(Operation::Kind kind) {
  auto is_of_kind = [&](const Operation& operation) { return operation.kind == kind; };
  for (const Operation& operation : take_planned(is_of_kind)) {
    std::ignore = perform(operation, [](Operation& /*listed*/) { return Status(); });
  }
}

Status Activity::submit_planned(gantry_direction direction, WorkTimer& timer,
                                const std::function<Status()>& submit) {
  report_planned(Operation::Kind::kAllocate);
  auto is_due = [&](const Operation& operation) {
    const bool is_upload = operation.to.device != nullptr;
    return operation.kind == Operation::Kind::kCopy &&
           is_upload == (direction == GANTRY_HOST_TO_DEVICE);
  };
  return this->submit(take_planned(is_due), timer, submit);
}

// Without timestamps, the host could not tell the copy's time from that of the kernel before it.
Status Activity::submit_ahead(WorkTimer& timer, const std::function<Status()>& submit) {
  if (!is_timed_ || !timer.has_timestamps()) {
    return submit();
  }
  timer_ = &timer;
  batches_.push_back({operations.size(), 0});
  return timer.time(submit);
}

void Activity::leave_thread() {
  thread_left = Clock::now();
  for (Observer* observer : observers_) {
    observer->activity_leaves_thread(*this);
  }
}

void Activity::divide(const WorkSpan& span, Batch batch) {
  const auto together = std::span(operations).subspan(batch.first, batch.count);
  double total = 0;
  for (const Operation& operation : together) {
    total += operation.bytes;
  }
  double done = 0;
  Clock::time_point begin = span.begin;
  for (Operation& operation : together) {
    done += operation.bytes;
    const double fraction = done < total ? done / total : 1;
    const auto end =
        span.begin + std::chrono::duration_cast<Duration>((span.end - span.begin) * fraction);
    operation.span = {std::exchange(begin, end), end, span.stream};
    operation.companions = batch.count - 1;
  }
}

void Activity::read_times() {
  if (batches_.empty()) {
    return;
  }
  std::vector<WorkSpan> spans = timer_->take(batches_.size());
  for (size_t i = 0; i < batches_.size(); ++i) {
    if (batches_[i].count == 0) {
      ahead_ = spans[i];
      continue;
    }
    if (const std::optional<WorkSpan> ahead = std::exchange(ahead_, std::nullopt)) {
      spans[i] = {ahead->begin, ahead->end + (spans[i].end - spans[i].begin), ahead->stream};
    }
    divide(spans[i], batches_[i]);
  }
  batches_.clear();
}

void Activity::end() {
  read_times();
  // A thread that has left may have been waiting for later work too.
  const bool has_left = thread_left != Clock::time_point();
  waited =
      Waiting::claim(has_left && !operations.empty() ? operations.back().span.end : Clock::now());
  report_planned(Operation::Kind::kFree);
  if (!has_left) {
    leave_thread();
  }
  ended = has_left ? Clock::now() : thread_left;
  for (Observer* observer : observers_) {
    observer->activity_ends(*this);
  }
}

Status observe_slowly(Routine routine, const Operation& operation,
                      const std::function<Status(Operation*)>& work) {
  const std::unique_ptr<Activity> activity =
      Activity::begin({std::nullopt, routine.name, operation.device(), routine.caller});
  if (activity == nullptr) {
    return work(nullptr);
  }
  Status outcome = activity->perform(operation, [&](Operation& listed) { return work(&listed); });
  activity->end();
  return outcome;
}

}  // namespace gantry
