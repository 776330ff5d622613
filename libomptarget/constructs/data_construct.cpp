#include "libomptarget/constructs/data_construct.h"

namespace gantry {

std::string DataConstruct::describe() const {
  constexpr const char* kNames[] = {"entering target data", "leaving target data", "target update"};
  return kNames[static_cast<size_t>(call_.kind)];
}

Result<bool> DataConstruct::make_plan(const QueuePlace* place) {
  GANTRY_ASSIGN(const Access access, environment_.lock_after_copies([&](PendingCopies& pending) {
    return place == nullptr && touches(pending);
  }));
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
  GANTRY_TRY(submit_copies(GANTRY_HOST_TO_DEVICE, GANTRY_WORK_HOST_WAITS));
  GANTRY_TRY(submit_copies(GANTRY_DEVICE_TO_HOST, GANTRY_WORK_HOST_WAITS));
  end_ = stream_->queue->end();
  plan_.pending.seal(end_);
  return {};
}

}  // namespace gantry
