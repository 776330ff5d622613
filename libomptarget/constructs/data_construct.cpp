#include "libomptarget/constructs/data_construct.h"

#include "libomptarget/constructs/deferred_work.h"

namespace gantry {

std::string DataConstruct::describe() const {
  constexpr const char* kNames[] = {"entering target data", "leaving target data", "target update"};
  return kNames[static_cast<size_t>(call_.kind)];
}

bool DataConstruct::might_be_deferred() const {
  return call_.kind == ConstructKind::kUpdate &&
         std::ranges::none_of(items_.items,
                              [](const MapItem& item) { return item.has(abi::kFrom); });
}

// The thread's deferred kernels may use anything that is mapped, so they end before anything goes.
Result<Construct::Access> DataConstruct::lock_to_plan(const QueuePlace* place) {
  auto concerns = [&](PendingCopies& pending) { return place == nullptr && touches(pending); };
  DeferredWork* const work = deferral_.work;
  if (call_.kind == ConstructKind::kExitData && work != nullptr && !work->is_settled()) {
    if (deferral_.is_permitted) {
      GANTRY_ASSIGN(Access access, environment_.lock_after_copies(concerns));
      if (work->held().try_take_over_exit(access, plan_, items_, call_.ends_data_region)) {
        return access;
      }
    }
    GANTRY_TRY(work->settle());
  }
  return environment_.lock_after_copies(concerns);
}

void DataConstruct::defer_if_unseen(const Access& access) {
  DeferredWork& work = *deferral_.work;
  if (call_.kind != ConstructKind::kUpdate) {
    deferral_.is_deferred = deferral_.is_permitted && plan_.pending.empty() && !work.is_settled();
    return;
  }
  deferral_.is_deferred =
      deferral_.is_permitted && plan_.download.empty() && work.admit_upload(plan_.upload, 0);
  // Nobody else's construct depends on an update, so none need wait for this thread's kernels.
  is_behind_work_ = deferral_.is_deferred || !work.is_settled();
  if (deferral_.is_deferred) {
    work.held().take_over_update(access, plan_);
  }
}

Result<bool> DataConstruct::make_plan(const QueuePlace* place) {
  GANTRY_ASSIGN(const Access access, lock_to_plan(place));
  if (place != nullptr && (must_await_copies(access, *place) || !admits(access, *place))) {
    return false;
  }
  if (call_.kind == ConstructKind::kEnterData) {
    GANTRY_TRY(plan_.enter(access, items_, call_.where));
  } else if (call_.kind == ConstructKind::kExitData) {
    GANTRY_TRY(plan_.exit(access, items_, call_.ends_data_region));
  } else {
    GANTRY_TRY(plan_.update(access, items_, call_.where));
  }
  if (deferral_.work != nullptr) {
    defer_if_unseen(access);
  }
  publish(access);
  if (plan_.pending.empty()) {
    plan_.release(access);
  }
  needs_stream_ = !plan_.pending.empty() || place != nullptr || activity_ != nullptr;
  return true;
}

Status DataConstruct::submit() {
  if (!needs_stream_) {
    end_ = {};
    return {};
  }
  GANTRY_TRY(
      submit_copies(GANTRY_HOST_TO_DEVICE, deferral_.is_deferred ? 0 : GANTRY_WORK_HOST_WAITS));
  return submit_download();
}

}  // namespace gantry
