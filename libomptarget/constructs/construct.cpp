#include "libomptarget/constructs/construct.h"

#include "libomptarget/abi/source_names.h"
#include "libomptarget/diagnostics/info.h"

namespace gantry {
namespace {

// A kernel, a wait before it, an event after it, and a profiler's timestamps.
constexpr uint32_t kWeightOfConstruct = 5;
// A vendor may need a barrier before it.
constexpr uint32_t kWeightOfCopy = 2;

std::string_view describe_motion(const MapItem& item) {
  constexpr std::string_view kMotions[] = {"alloc", "to", "from", "tofrom"};
  switch (item.role) {
    case MapItem::Role::kMapped:
      return item.has(abi::kDelete) ? "delete" : kMotions[item.flags & (abi::kTo | abi::kFrom)];
    case MapItem::Role::kAttach:
    case MapItem::Role::kCapture:
      return "attach";
    default:
      return "firstprivate";
  }
}

}  // namespace

void Construct::report_items() const {
  const int number = device_.handle().number();
  const std::string location = describe_location(call_.where);
  inform(number, "{}{}{}, with {} items", describe(), location.empty() ? "" : " at ", location,
         items_.items.size());
  for (const MapItem& item : items_.items) {
    inform(number, "  {} {}{}", describe_motion(item), describe_variable(item.name, item.range()),
           item.has(abi::kImplicit) ? ", implicit" : "");
  }
}

Result<bool> Construct::prepare(const ConstructCall& call) {
  call_ = call;
  plan_.encounter = call.encounter;
  GANTRY_TRY(items_.read(call.maps));
  if (info_wanted(kInfoItems)) {
    report_items();
  }
  GANTRY_TRY(images_.load_variables(items_));
  if (call.kind == ConstructKind::kEnterData) {
    images_.load_ahead_for(call.caller);
  }
  return true;
}

void Construct::begin_on(Stream& stream, bool is_behind_work) {
  stream_ = &stream;
  is_behind_work_ = is_behind_work;
  can_be_followed_ = false;
  weight_ = kWeightOfConstruct;
  journal_.clear();
  plan_.journal = Observer::exists() && Observer::any_is_interested() ? &journal_ : nullptr;
}

void Construct::begin_activity() {
  if (plan_.journal != nullptr) [[unlikely]] {
    activity_ = Activity::begin(
        {call_.kind, describe(), &device_.handle(), call_.caller, describe_location(call_.where),
         call_.nowait, call_.launch, call_.encountering_task},
        &journal_);
  }
}

Status Construct::plan(Stream& stream) {
  begin_on(stream, false);
  begin_activity();
  return make_plan(nullptr).take_status();
}

Result<bool> Construct::try_plan(Stream& stream, const QueuePlace& place) {
  begin_on(stream, !place.earlier.empty());
  GANTRY_ASSIGN(const bool is_planned, make_plan(&place));
  if (is_planned) {
    begin_activity();
  }
  return is_planned;
}

bool Construct::touches(PendingCopies& pending) const {
  return &pending != &plan_.pending &&
         items_.any_range([&](AddressRange range) { return pending.overlaps(range); });
}

bool Construct::must_await_copies(const Access& access, const QueuePlace& place) const {
  return access.any_pending([&](PendingCopies& pending) {
    const std::optional<Fence> fence = pending.fence();
    auto follows = [&](const Fence& earlier) {
      return earlier.queue == fence->queue && earlier.ticket >= fence->ticket;
    };
    return !(fence && std::ranges::any_of(place.earlier, follows)) && touches(pending);
  });
}

bool Construct::admits(const Access& access, const QueuePlace& place) {
  const Forecast forecast = Forecast::of(call_.kind, items_, environment_, access);
  const bool is_region = call_.kind == ConstructKind::kRegion;
  // A region unmaps and copies back only after its kernel, and the host ends a staged download.
  can_be_followed_ =
      is_region ? !forecast.changes_table && forecast.downloads == 0 : forecast.staged_down == 0;
  weight_ += kWeightOfCopy * std::min<size_t>(forecast.copies, device_.handle().info().queue_depth);
  const size_t staged = forecast.staged_up + forecast.staged_down + forecast.staged_private;
  if (staged > 0 && !stream_->copier.queues(staged - forecast.pinned_by_others)) {
    return false;
  }
  if (!is_behind_work_) {
    return true;
  }
  // Until the earlier work is over, the program may look at the table, and change what the host
  // would be reading now.
  return !forecast.changes_table && forecast.staged_up == 0 && (!is_region || can_be_followed_) &&
         forecast.largest_copy <= device_.handle().info().max_waiting_copy_bytes &&
         stream_->stager.has_room_for(forecast.copies, staged) && weight_ <= place.room;
}

// As far as OpenMP can tell, a construct that is queued behind earlier work has not begun. Whatever
// else touches its data is therefore a race, so its copies are not published: that would make
// others wait for the earlier work.
void Construct::publish(const Access& access) {
  is_published_ = !plan_.pending.empty() && !is_behind_work_;
  if (is_published_) {
    access.publish(plan_.pending);
  }
}

void Construct::withdraw(const Access& access) {
  if (std::exchange(is_published_, false)) {
    access.withdraw(plan_.pending);
  }
}

Result<Construct::Access> Construct::lock_to_leave() {
  return environment_.lock_after_copies([&](PendingCopies& pending) {
    return touches(pending) && !plan_.exit_would_only_count(items_);
  });
}

bool Construct::release_or_publish(const Access& access) {
  if (plan_.pending.empty()) {
    plan_.release(access);
    return false;
  }
  is_behind_work_ = false;
  publish(access);
  return true;
}

Status Construct::move_to_spare_stream() {
  GANTRY_ASSIGN(spare_stream_, device_.borrow_stream());
  stream_ = &*spare_stream_;
  return {};
}

Status Construct::submit_copies(gantry_direction direction, uint32_t work_flags) {
  Transfer& transfer = direction == GANTRY_HOST_TO_DEVICE ? plan_.upload : plan_.download;
  auto move = [&] {
    return transfer.empty() ? Status() : stream_->copier.move(direction, transfer, work_flags);
  };
  if (activity_ != nullptr) [[unlikely]] {
    return activity_->submit_planned(direction, stream_->timer, move);
  }
  return move();
}

Status Construct::submit_download() {
  GANTRY_TRY(submit_copies(GANTRY_DEVICE_TO_HOST, GANTRY_WORK_HOST_WAITS));
  end_ = stream_->queue->end();
  plan_.pending.seal(end_);
  return {};
}

void Construct::leave_thread() {
  if (activity_ != nullptr) {
    activity_->leave_thread();
  }
}

Result<bool> Construct::advance(Duration timeout) {
  for (Fence awaited; awaited != end_;) {
    awaited = end_;
    GANTRY_ASSIGN(const bool is_complete, awaited.queue->wait(awaited.ticket, timeout));
    if (!is_complete) {
      return false;
    }
    if (activity_ != nullptr) [[unlikely]] {
      activity_->read_times();
    }
    GANTRY_TRY(follow_up());
  }
  if (is_published_ || plan_.retains_anything()) {
    const Access access = environment_.lock();
    withdraw(access);
    plan_.release(access);
  }
  if (activity_ != nullptr) [[unlikely]] {
    std::exchange(activity_, nullptr)->end();
  }
  spare_stream_ = {};
  return true;
}

}  // namespace gantry
