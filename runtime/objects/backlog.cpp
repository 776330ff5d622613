#include "runtime/objects/backlog.h"

#include "runtime/process/runtime_entry.h"
#include "support/system/signal_mask.h"

namespace gantry {
namespace {

constexpr size_t kMostSteps = 4096;

thread_local bool is_worker = false;

}  // namespace

Backlog::~Backlog() {
  if (getpid() != process_) {
    std::ignore = worker_.release();
  } else if (worker_->thread.joinable()) {
    std::unique_lock lock(worker_->mutex);
    worker_->is_ending = true;
    worker_->changed.notify_all();
    lock.unlock();
    worker_->thread.join();
  }
}

Status Backlog::add(Step step) {
  Worker& worker = *worker_;
  if (!worker.thread.joinable()) {
    const ProgramSignalsBlocked for_worker;
    try {
      worker.thread = std::thread([this] { work(); });
    } catch (const std::system_error& failure) {
      return error(GANTRY_ERROR_FAILED, "cannot start the stream's thread: {}", failure.what());
    }
  }
  std::unique_lock lock(worker.mutex);
  worker.changed.wait(lock, [&] { return is_worker || worker.steps.size() < kMostSteps; });
  worker.steps.push_back(std::move(step));
  ++added_;
  worker.changed.notify_all();
  return {};
}

bool Backlog::wait(uint64_t step, Duration timeout) {
  if (has_done(step) || timeout == Duration::zero()) {
    return has_done(step);
  }
  std::unique_lock lock(worker_->mutex);
  return worker_->changed.wait_for(lock, timeout, [&] { return has_done(step); });
}

bool Backlog::is_in_step() {
  return is_worker;
}

void Backlog::take(Step&& step) {
  // What the step holds may call a plugin as it goes.
  const RuntimeEntry entry;
  if (const Status outcome = std::exchange(step, nullptr)(); !outcome.ok()) {
    device_.mark_lost(fmt::format("a stream's work could not be done: {}", outcome.message()));
  }
}

void Backlog::work() {
  is_worker = true;
  Worker& worker = *worker_;
  std::unique_lock lock(worker.mutex);
  while (true) {
    worker.changed.wait(lock, [&] { return worker.is_ending || !worker.steps.empty(); });
    if (worker.steps.empty()) {
      return;
    }
    Step step = std::move(worker.steps.front());
    worker.steps.pop_front();
    lock.unlock();
    take(std::move(step));
    lock.lock();
    ++done_;
    worker.changed.notify_all();
  }
}

}  // namespace gantry
