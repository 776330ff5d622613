#include "libomptarget/constructs/deferred_work.h"

#include "libomptarget/constructs/region.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "libomptarget/mapping/kernel_reach.h"
#include "libomptarget/ompt/ompt.h"
#include "plugins-nextgen/common/devices/per_device.h"
#include "runtime/process/runtime_entry.h"
#include "support/log.h"
#include "support/names.h"
#include "support/settings.h"

namespace gantry {
namespace {

// What they keep should fit the stream's own staging buffer, and leave room there for a result.
constexpr size_t kMostKeptBytes = Stager::kReadAheadLimit;
// A copy's share of that buffer is rounded up.
constexpr size_t kPaddingOfCopy = 128;
// For each piece of work, a profiler adds two timestamps.
constexpr size_t kEntriesWhileWatched = 3;

// Each is compared with every later region, and keeps an object from the pool.
constexpr size_t kMostRepeatable = 8;

// Together, because each thread-local variable of a shared library costs a call.
struct ThisThread {
  DeferredWork* work = nullptr;
  bool is_permitted = false;
};

constinit thread_local ThisThread this_thread;

// A tool takes the end of a construct's call for the construct's end, and an event of OpenMP's work
// has a place for each construct in the device's order.
bool is_deferring_on(TargetDevice& target) {
  static const bool kIsAskedFor = settings().is_on(Setting::kDeferWaits);
  const gantry_device_info& info = target.device.handle().info();
  return kIsAskedFor && info.queue_depth > 0 && has_memory_of_its_own(target.data) &&
         (info.missing_memory_kinds & 1U << GANTRY_MEMORY_COHERENT) == 0 &&
         !OrderToken::is_order_kept() && !(Observer::exists() && ompt_tool_watches_devices());
}

// A mapper is the program's own code, and no pass has looked at it.
bool calls_mapper(const abi::MapArrays& maps) {
  return maps.mappers != nullptr &&
         std::ranges::any_of(std::span(maps.mappers, maps.count),
                             [](abi::Mapper mapper) { return mapper != nullptr; });
}

size_t bytes_of(const Transfer& transfer) {
  size_t bytes = transfer.pointers.size() * sizeof(uintptr_t);
  for (const Transfer::Item& item : transfer.items) {
    bytes += item.bytes;
  }
  for (const Transfer::Rect& rect : transfer.rects) {
    bytes += rect.rows * rect.row_bytes;
  }
  return bytes;
}

}  // namespace

DeferredWork::DeferredWork(TargetDevice& target)
    : Construct(target.data, target.images),
      target_(target),
      trail_(device_.memory(GANTRY_MEMORY_COHERENT)) {}

// ---- The thread's calls -------------------------------------------------------------------------

void DeferredWork::permit_next() {
  this_thread.is_permitted = true;
}

bool DeferredWork::take_permission() {
  return std::exchange(this_thread.is_permitted, false);
}

void DeferredWork::finish() {
  ThisThread& thread = this_thread;
  thread.is_permitted = false;
  if (DeferredWork* const work = thread.work) {
    const RuntimeEntry entry;
    checked(work->settle(), work->target_, *work);
    work->end();
  }
}

void DeferredWork::finish_unless_followed_by(const TargetDevice* target,
                                             const ConstructCall& call) {
  const DeferredWork* const work = this_thread.work;
  if (work != nullptr &&
      (&work->target_ != target || calls_mapper(call.maps) || !is_deferring_on(work->target_))) {
    finish();
  }
}

bool DeferredWork::try_repeat(const TargetDevice& target, const ConstructCall& call) {
  DeferredWork* const work = this_thread.work;
  if (work == nullptr || &work->target_ != &target || work->is_full() || calls_mapper(call.maps)) {
    return false;
  }
  for (const ConstructLease& earlier : work->repeatable_) {
    if (auto& region = static_cast<Region&>(*earlier); region.is_repeated_by(call)) {
      region.deferral_.work = work;
      checked(region.repeat(call), work->target_, region);
      region.deferral_.work = nullptr;
      ++work->queued_;
      ++work->queue_entries_;
      work->end_ = work->own_stream_->queue->end();
      return true;
    }
  }
  return false;
}

bool DeferredWork::try_run(TargetDevice& target, ConstructLease& construct, bool is_permitted) {
  DeferredWork* work = this_thread.work;
  if (work == nullptr) {
    if (!is_permitted || !construct->might_be_deferred() || !is_deferring_on(target)) {
      return false;
    }
    work = this_thread.work = begin_for(target, *construct);
  }
  const Construct& running = *construct;
  checked(work->run(construct, is_permitted), target, running);
  if (work->is_settled()) {
    work->end();
  }
  return true;
}

// A profiler times a routine's copy on a stream that nothing else is timed on.
Stream* DeferredWork::stream_for_copy(const TargetDevice& target, size_t bytes) {
  DeferredWork* const work = this_thread.work;
  if (work == nullptr || &work->target_ != &target || Observer::exists() ||
      bytes > target.device.handle().info().max_waiting_copy_bytes) {
    return nullptr;
  }
  work->own_stream_->stager.forget_mirror();
  return &*work->own_stream_;
}

void DeferredWork::stop_if_to_blame(const Status& failure, const TargetDevice& target) {
  const DeferredWork* const work = this_thread.work;
  const DeviceHandle& device = target.device.handle();
  if (work == nullptr || &work->target_ != &target || !device.is_lost() ||
      device.suspects().size() != 1) {
    return;
  }
  for (const auto& [kernel_name, where] : work->launched_) {
    if (kernel_name == device.suspects().front()) {
      stop_program(where, fmt::format("{} failed on {}: {}", describe_kernel(kernel_name),
                                      device.describe(), failure.message()));
    }
  }
}

// ---- Running a construct ------------------------------------------------------------------------

DeferredWork* DeferredWork::begin_for(TargetDevice& target, const Construct& first) {
  auto& pool = per_device<LeasePool<DeferredWork>>(target.device);
  auto lease = pool.try_borrow();
  if (!lease) {
    lease = pool.add(std::make_unique<DeferredWork>(target));
  }
  DeferredWork& work = *lease;
  work.own_lease_ = std::move(lease);
  work.own_stream_ = checked(target.device.borrow_stream(), target, first);
  return &work;
}

void DeferredWork::end() {
  this_thread.work = nullptr;
  own_stream_ = {};
  const auto last_use = std::move(own_lease_);
}

bool DeferredWork::is_full() const {
  return queue_entries_ >= device_.handle().info().queue_depth || kept_bytes_ >= kMostKeptBytes ||
         trail_.is_full();
}

Status DeferredWork::make_room() {
  if (is_full()) {
    GANTRY_TRY(settle());
    own_stream_->stager.reset();
  }
  own_stream_->stager.forget_mirror();
  return {};
}

Status DeferredWork::run(ConstructLease& construct, bool is_permitted) {
  GANTRY_TRY(make_room());
  if (construct->call().kind == ConstructKind::kEnterData ||
      construct->call().kind == ConstructKind::kExitData) {
    repeatable_.clear();
  }
  Queue& queue = *own_stream_->queue;
  construct->deferral_ = {.work = this, .is_permitted = is_permitted};
  GANTRY_TRY(construct->plan(*own_stream_));
  const MapPlan& plan = construct->plan_;
  if (!is_settled() && bytes_of(plan.upload) + bytes_of(plan.download) >
                           device_.handle().info().max_waiting_copy_bytes) {
    GANTRY_TRY(queue.drain());
  }
  GANTRY_TRY(construct->submit());

  const Deferral deferral = std::exchange(construct->deferral_, {});
  if (!deferral.is_deferred) {
    // The earlier constructs leave the table first, so that this one sees the counts that it would
    // have seen.
    GANTRY_TRY(construct->end().wait());
    GANTRY_TRY(settle());
    return construct->advance(Queue::kForever).take_status();
  }
  ++queued_;
  call_.where = construct->call().where;
  end_ = queue.end();
  // A vendor may need a barrier before a copy.
  const size_t entries = 1 + 2 * (plan.upload.items.size() + plan.upload.pointers.size());
  queue_entries_ += entries;
  if (construct->activity_ != nullptr) [[unlikely]] {
    queue_entries_ += entries * (kEntriesWhileWatched - 1);
    construct->leave_thread();
    watched_.push_back(std::move(construct));
  } else if (deferral.can_repeat && repeatable_.size() < kMostRepeatable) {
    repeatable_.push_back(std::move(construct));
  }
  return {};
}

// The host has read all of an upload that is staged. One from pinned memory reads it later.
bool DeferredWork::admit_upload(const Transfer& upload, size_t new_bytes) {
  size_t bytes = 0;
  for (const Transfer::Item& item : upload.items) {
    if (Copier::asks_plugin(item.bytes) ||
        device_.pinned_ranges().device_address(as_pointer(item.host), item.bytes, false) !=
            nullptr) {
      return false;
    }
    bytes += item.bytes + kPaddingOfCopy;
  }
  bytes = std::max(bytes, new_bytes);
  const bool is_staged =
      upload.empty() ||
      (!device_.handle().has(GANTRY_FEATURE_NEEDS_NO_STAGING) && upload.rects.empty());
  if (!is_staged || bytes > kMostKeptBytes) {
    return false;
  }
  kept_bytes_ += bytes;
  return true;
}

void DeferredWork::keep_running(DeclaredVariables::Owner& variables) {
  if (std::ranges::find(running_, &variables) != running_.end()) {
    variables.end_kernel();
  } else {
    running_.push_back(&variables);
  }
}

Result<KernelTrail::Step> DeferredWork::announce(const Kernel& kernel, const abi::Ident* where) {
  if (launched_.empty() || launched_.back().kernel_name != kernel.lasting_name) {
    launched_.push_back({kernel.lasting_name, where});
  }
  return trail_.add(kernel, *own_stream_->queue, own_stream_->copier);
}

// ---- Settling -----------------------------------------------------------------------------------

Status DeferredWork::settle() {
  if (!is_settled()) {
    log(GANTRY_LOG_TRACE, "device {}: wait for {} deferred constructs", device_.handle().number(),
        queued_);
    GANTRY_TRY(advance(Queue::kForever).take_status());
  }
  trail_.clear(*own_stream_->queue);
  launched_.clear();
  repeatable_.clear();
  queued_ = queue_entries_ = kept_bytes_ = 0;
  return {};
}

Status DeferredWork::follow_up() {
  for (DeclaredVariables::Owner* variables : running_) {
    variables->end_kernel();
  }
  running_.clear();
  for (const ConstructLease& construct : watched_) {
    std::exchange(construct->activity_, nullptr)->end();
  }
  watched_.clear();
  if (spare_stream_ || held_.is_empty()) {
    return {};
  }
  {
    GANTRY_ASSIGN(const Access access, lock_to_leave());
    held_.leave(access);
    if (!release_or_publish(access)) {
      return {};
    }
  }
  // Another thread has dropped its references meanwhile. Our stream may have a construct on it that
  // expects to be the last there.
  GANTRY_TRY(move_to_spare_stream());
  return submit_download();
}

}  // namespace gantry
