#include "plugins-nextgen/level_zero/queue.h"

#include <algorithm>

#include "plugins-nextgen/level_zero/memory.h"
#include "plugins-nextgen/level_zero/module.h"
#include "support/log.h"

namespace gantry::level_zero {
namespace {

// Bounds the events of a queue that nobody waits for. A submission beyond it waits for the oldest.
constexpr size_t kMostPending = size_t{2} * kQueueDepth;
// Asking whether the device has hung takes a system call for each of its engines.
constexpr Duration kHangCheckInterval = std::chrono::milliseconds(10);

Status append_barrier(const Placement& at) {
  return ZE_CALL(zeCommandListAppendBarrier, at.list, at.signal, at.wait_count, at.waits);
}

// Only a barrier that names no event waits for all of its list, the application's work too.
Status append_full_barrier(const Placement& at) {
  return append_barrier({at.list, at.signal, 0, nullptr});
}

}  // namespace

Queue::~Queue() {
  // The barrier before a command that failed may still be running.
  for (const Pending& pending : pending_) {
    if (loss_.ok()) {
      loss_ = ZE_CALL(zeEventHostSynchronize, pending.signal.get(), UINT64_MAX);
    }
  }
  for (const List& each : lists_) {
    if (each.handle != nullptr && !each.is_adopted) {
      ze.zeCommandListDestroy(each.handle);
    }
  }
  if (timestamps_ != nullptr) {
    ze.zeMemFree(device_.context, timestamps_);
  }
}

Result<uint64_t*> Queue::timestamps() {
  if (timestamps_ == nullptr) {
    GANTRY_TRY(mem_alloc(&device_, GANTRY_MEMORY_PINNED, kQueueDepth * sizeof(uint64_t),
                         alignof(uint64_t), &timestamps_));
  }
  return static_cast<uint64_t*>(timestamps_);
}

Result<ze_command_list_handle_t> Queue::list(Engine engine) {
  List& wanted = lists_[static_cast<size_t>(engine)];
  if (wanted.handle == nullptr) {
    GANTRY_ASSIGN(wanted, create_list(engine));
  }
  return wanted.handle;
}

EngineAddress Queue::choose(Engine engine) {
  const Gpu& gpu = device_.gpu;
  // Queues take the copy engines in turn, so that one's upload can overlap another's download.
  if (engine == Engine::kCopy) {
    return gpu.copy_engines[device_.copy_lists_made++ % gpu.copy_engines.size()];
  }
  // Compute engines divide the GPU's cores between them, so our own kernels keep to the first.
  const size_t others = gpu.compute_engines.size() - 1;
  const bool moves_aside = exclusive_ && others > 0;
  return gpu.compute_engines[moves_aside ? 1 + device_.exclusive_lists_made++ % others : 0];
}

Result<Queue::List> Queue::create_list(Engine engine) {
  const EngineAddress address = choose(engine);
  List made = {.in_order = device_.has_in_order_lists};
  auto create = [&] {
    const ze_command_queue_desc_t descriptor = {.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                                .ordinal = address.ordinal,
                                                .index = address.index,
                                                .flags = made.in_order ? kInOrderFlag : 0,
                                                .mode = ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
    return ZE_CALL(zeCommandListCreateImmediate, device_.context, device_.gpu.handle, &descriptor,
                   &made.handle);
  };
  Status created = create();
  if (made.in_order && created.is(GANTRY_ERROR_UNSUPPORTED)) {
    device_.has_in_order_lists = false;
    made.in_order = false;
    created = create();
  }
  GANTRY_TRY(std::move(created));
  // The loader's lifetime validation takes a new immediate list for closed, until it is reset.
  if (Status opened = ZE_CALL(zeCommandListReset, made.handle); !opened.ok()) {
    ze.zeCommandListDestroy(made.handle);
    return opened;
  }
  log(GANTRY_LOG_DEBUG, "new command list on {} engine {}.{}, ordered by {}",
      engine == Engine::kCopy ? "copy" : "compute", address.ordinal, address.index,
      made.in_order ? "the driver" : "events");
  return made;
}

Result<Queue::Pending> Queue::plan(const Command& command, gantry_ticket ticket) {
  GANTRY_TRY(loss_.clone());
  if (pending_.size() >= kMostPending) {
    GANTRY_TRY(remember_if_lost(
        ZE_CALL(zeEventHostSynchronize, pending_.front().signal.get(), UINT64_MAX)));
    GANTRY_TRY(retire());
  }
  const bool in_order = lists_[static_cast<size_t>(command.engine)].in_order;
  Pending pending = {.ticket = ticket};
  pending.prints = command.kernel != nullptr && command.kernel->module->calls_printf;
  pending.reaches_host = command.work_flags != 0 || command.engine == Engine::kCopy ||
                         pending.prints || options().command_mode == CommandMode::kSync;

  // In each case the previous command has an event, so it is the last one pending, if any is.
  const bool follows_by_event =
      !in_order || command.engine != last_engine_ || command.is_small_copy;
  if (follows_by_event && !pending_.empty()) {
    pending.waits[0] = pending_.back().signal;
  }
  if (command.also_after != nullptr) {
    pending.waits[1] = command.also_after->reference;
  }

  // A command that waits for events needs one of its own, to show when those may be reused.
  const bool waits = pending.waits[0].get() != nullptr || command.also_after != nullptr;
  if (command.own_event != nullptr) {
    pending.signal = *command.own_event;
  } else if (pending.reaches_host || waits || !in_order || command.needs_event ||
             command.is_small_copy) {
    GANTRY_ASSIGN(pending.signal,
                  device_.events.take(pending.reaches_host ? Scope::kHost : Scope::kDevice));
  }
  return pending;
}

void Queue::remember(const Command& command, Pending pending) {
  last_engine_ = command.engine;
  last_reaches_host_ = pending.reaches_host;
  last_has_event_ = pending.signal.get() != nullptr;
  if (last_has_event_) {
    pending_.push_back(std::move(pending));
  }
}

// A copy engine does not look into the compute engine's caches, and its events do not flush them.
Status Queue::hand_over_to(Engine engine) {
  if (engine == last_engine_ || last_reaches_host_) {
    return {};
  }
  return enqueue({last_engine_, GANTRY_WORK_HOST_WAITS}, submitted_, append_barrier);
}

Status Queue::prepare_for(const Command& command) {
  GANTRY_TRY(exclusive_ ? follow_application() : hand_over_to(command.engine));
  // Intel's driver does a small copy on the calling thread, after it has waited for all of an
  // in-order list, unless the copy names an event that the host has not seen complete. So it is
  // given one.
  const bool in_order = lists_[static_cast<size_t>(last_engine_)].in_order;
  if (command.is_small_copy && in_order && (exclusive_ || !last_has_event_)) {
    return enqueue({.engine = last_engine_, .needs_event = true}, submitted_, append_full_barrier);
  }
  return {};
}

Status Queue::follow_application() {
  const bool in_order = lists_[static_cast<size_t>(Engine::kCompute)].in_order;
  return in_order ? Status() : enqueue({}, submitted_, append_full_barrier);
}

Status Queue::mark(uint32_t work_flags, gantry_ticket* ticket) {
  if (exclusive_) {
    GANTRY_TRY(enqueue({Engine::kCompute, work_flags}, submitted_ + 1, append_full_barrier));
    *ticket = ++submitted_;
    return {};
  }
  if (!last_reaches_host_) {
    return submit({last_engine_, work_flags}, ticket, append_barrier);
  }
  // The last command's event says all that a barrier's would.
  GANTRY_TRY(loss_.clone());
  *ticket = ++submitted_;
  (pending_.empty() ? completed_ : pending_.back().ticket) = *ticket;
  return {};
}

Result<EventReference> Queue::record(gantry_ticket* ticket) {
  GANTRY_TRY(enqueue({last_engine_, GANTRY_WORK_HOST_WAITS}, submitted_ + 1,
                     exclusive_ ? append_full_barrier : append_barrier));
  *ticket = ++submitted_;
  return pending_.back().signal;
}

Status Queue::await(const gantry_event& event, uint32_t work_flags, gantry_ticket* ticket) {
  const Command command = {.work_flags = work_flags, .also_after = &event};
  GANTRY_TRY(prepare_for(command));
  GANTRY_TRY(enqueue(command, submitted_ + 1, append_barrier));
  *ticket = ++submitted_;
  return {};
}

// `ticket` is not complete, and was submitted with a work flag, so there is such a command.
const Queue::Pending& Queue::first_from(gantry_ticket ticket) const {
  return *std::ranges::lower_bound(pending_, ticket, {}, &Pending::ticket);
}

Status Queue::poll() {
  GANTRY_TRY(loss_.clone());
  const size_t before = pending_.size();
  GANTRY_TRY(retire());
  if (pending_.size() < before || pending_.empty()) {
    next_hang_check_ = {};
    return {};
  }
  return check_for_hang();
}

Status Queue::wait(gantry_ticket ticket, uint64_t timeout_nanoseconds) {
  if (loss_.ok() && ticket > completed_) {
    const ze_result_t result =
        ze.zeEventHostSynchronize(first_from(ticket).signal.get(), timeout_nanoseconds);
    if (result != ZE_RESULT_NOT_READY) {
      GANTRY_TRY(remember_if_lost(check(result, "zeEventHostSynchronize")));
    }
  }
  return poll();
}

Status Queue::retire() {
  ze_result_t result = ZE_RESULT_SUCCESS;
  auto next = pending_.begin();
  for (; next != pending_.end(); ++next) {
    result = ze.zeEventQueryStatus(next->signal.get());
    // Intel's driver writes what a kernel printed when its own event is synchronised, not queried.
    if (result == ZE_RESULT_SUCCESS && next->prints) {
      result = ze.zeEventHostSynchronize(next->signal.get(), UINT64_MAX);
    }
    if (result != ZE_RESULT_SUCCESS) {
      break;
    }
    completed_ = next->ticket;
  }
  pending_.erase(pending_.begin(), next);
  return result == ZE_RESULT_NOT_READY ? Status()
                                       : remember_if_lost(check(result, "zeEventQueryStatus"));
}

// The event of a kernel that has hung or faulted may just stay unsignalled.
Status Queue::check_for_hang() {
  const Clock::time_point now = Clock::now();
  if (next_hang_check_ == Clock::time_point()) {
    next_hang_check_ = now + kHangCheckInterval;
  }
  if (now < next_hang_check_) {
    return {};
  }
  next_hang_check_ = {};
  Status status = ZE_CALL(zeDeviceGetStatus, device_.gpu.handle);
  return status.is(GANTRY_ERROR_DEVICE_LOST) ? remember_if_lost(std::move(status)) : Status();
}

Status Queue::remember_if_lost(Status status) {
  if (!status.is(GANTRY_ERROR_DEVICE_LOST)) {
    return status;
  }
  loss_ = error(GANTRY_ERROR_DEVICE_LOST,
                "{}: a kernel faulted, or ran so long that the driver's hang check ended it",
                status.message());
  return loss_.clone();
}

}  // namespace gantry::level_zero
