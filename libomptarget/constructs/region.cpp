#include "libomptarget/constructs/region.h"

#include "libomptarget/abi/source_names.h"
#include "libomptarget/constructs/deferred_work.h"
#include "libomptarget/diagnostics/info.h"
#include "libomptarget/mapping/kernel_reach.h"
#include "plugins-nextgen/common/memory/memory_choice.h"
#include "runtime/observers/launch_kernel.h"
#include "support/log.h"
#include "support/settings.h"

namespace gantry {

using ClaimState = DeclaredVariables::ClaimState;
using InPlace = MapPlan::InPlace;

std::string Region::describe() const {
  return kernel_ != nullptr ? describe_kernel(kernel_->kernel->name) : "the target region";
}

Result<bool> Region::prepare(const ConstructCall& call) {
  call_.where = call.where;
  kernel_ = nullptr;
  GANTRY_ASSIGN(const bool found, find_kernel(call.kernel_key));
  if (!found) {
    return false;
  }
  GANTRY_ASSIGN(shape_,
                choose_shape(device_.handle().info(), kernel_->kernel->traits, call.launch));
  GANTRY_ASSIGN(const bool is_prepared, Construct::prepare(call));
  GANTRY_TRY(refuse_locked_addresses());
  return is_prepared;
}

// Locking gives an address even where the plugin cannot pin, and a GPU may drop a stray access to
// it in silence.
Status Region::refuse_locked_addresses() {
  if (device_.handle().has(GANTRY_FEATURE_REACHES_HOST_MEMORY)) {
    return {};
  }
  for (const MapItem& item : items_.items) {
    if (item.role == MapItem::Role::kLiteral &&
        device_.pinned_ranges().is_locked_but_pageable(as_pointer(item.base), 1)) {
      return error(GANTRY_ERROR_UNSUPPORTED,
                   "the argument {:#x} is locked host memory, which this device's kernels cannot "
                   "reach; map it, or allocate it with llvm_omp_target_alloc_host",
                   item.base);
    }
  }
  return {};
}

Result<bool> Region::find_kernel(const void* key) {
  if (const uint64_t generation = images_.generation(); generation != known_generation_) {
    known_kernels_.clear();
    known_generation_ = generation;
  }
  auto known = known_kernels_.find(key);
  if (known == known_kernels_.end()) {
    GANTRY_ASSIGN(std::optional<ReadyKernel> ready, images_.kernel(key));
    if (!ready) {
      return false;
    }
    known = known_kernels_.emplace(key, *ready).first;
  }
  kernel_ = &known->second;
  return true;
}

// ---- Entering -----------------------------------------------------------------------------------

Result<bool> Region::make_plan(const QueuePlace* place) {
  if (is_behind_work_ && (weight() > place->room || !stream_->launch_environment.is_ready_for(
                                                        kernel_->kernel->traits, shape_))) {
    return false;
  }
  DeclaredVariables::Owner& variables = *kernel_->variables;
  const bool shares_variables = !variables.try_start_kernel();
  // A claim could wait for the thread's own kernels.
  if (deferral_.work != nullptr && shares_variables) [[unlikely]] {
    GANTRY_TRY(deferral_.work->settle());
    deferral_.is_permitted = false;
  }
  auto is_value = [](const MapItem& item) { return item.role == MapItem::Role::kLiteral; };
  if (!shares_variables && std::ranges::all_of(items_.items, is_value)) {
    strategy_ = Strategy::kValuesOnly;
    can_be_followed_ = true;
    plan_.skip(items_);
    defer_if_unseen(nullptr);
    return true;
  }
  if (place == nullptr) {
    GANTRY_ASSIGN(const Access access, lock_to_enter(shares_variables));
    GANTRY_TRY(enter(access, shares_variables, choose_in_place()));
    defer_if_unseen(&access);
    return true;
  }

  const Access access = environment_.lock();
  auto is_moving = [&](PendingCopies& pending) { return variables.is_touched_by(pending); };
  const bool has_its_variables =
      !shares_variables ||
      (images_.variables().claim_state(access, variables) == ClaimState::kLive &&
       !access.any_pending(is_moving));
  if (!has_its_variables || must_await_copies(access, *place) || !admits(access, *place)) {
    if (!shares_variables) {
      variables.end_kernel();
    }
    return false;
  }
  GANTRY_TRY(enter(access, shares_variables, InPlace::kNever));
  return true;
}

Result<Construct::Access> Region::lock_to_enter(bool shares_variables) {
  auto concerns = [&](PendingCopies& pending) {
    return touches(pending) || (shares_variables && kernel_->variables->is_touched_by(pending));
  };
  std::optional<DeclaredVariables::WaitingClaim> waiting;
  return environment_.lock_after_copies(concerns, [&](const Access& access) {
    if (!shares_variables) {
      return true;
    }
    const ClaimState state = images_.variables().claim_state(access, *kernel_->variables);
    if (state == ClaimState::kInUse && !waiting) {
      waiting.emplace(images_.variables());
    }
    return state != ClaimState::kInUse && (state != ClaimState::kLiveButClaimed || waiting);
  });
}

// It also marks the parameters that this launch hardly touches.
InPlace Region::choose_in_place() {
  static const std::string kSetting(settings().text(Setting::kInPlace));
  const DeviceHandle& device = device_.handle();
  if (kSetting == "never" || !has_kind(device, host_memory_kind(device)) ||
      !stream_->copier.should_mirror(Allocator::kLargestSmall)) {
    return InPlace::kNever;
  }
  uint32_t parameters =
      hardly_touched(device.info(), kernel_->kernel->traits, call_.launch, shape_);
  // Not waiting for the kernel saves more than not copying would.
  const InPlace if_any = deferral_.is_permitted ? InPlace::kForResults : InPlace::kIfHardlyTouched;
  const InPlace choice = parameters != 0 ? if_any : InPlace::kNever;
  for (MapItem& item : items_.items) {
    if (item.has(abi::kTargetParameter)) {
      item.is_hardly_touched = (parameters & 1) != 0;
      parameters >>= 1;
    }
  }
  const bool is_forced = kSetting == "always" && device.has(GANTRY_FEATURE_COMPUTES_IN_PINNED);
  return is_forced ? InPlace::kAlways : choice;
}

Status Region::enter(const Access& access, bool shares_variables, InPlace in_place) {
  variable_moves_.clear();
  moved_variables_.clear();
  if (shares_variables) {
    GANTRY_TRY(
        images_.variables().claim(access, *kernel_->variables, variable_moves_, moved_variables_));
  }
  GANTRY_TRY(plan_.enter(access, items_, call_.where, in_place));
  for (const AddressRange moved : moved_variables_) {
    plan_.pending.add(moved);
  }
  publish(access);

  if (plan_.pack().is_in_place) {
    log(GANTRY_LOG_TRACE, "device {}: keep {} bytes in place", device_.handle().number(),
        plan_.pack().first_part.bytes());
    strategy_ = Strategy::kInPlace;
    stream_->stager.mirror_in_place(plan_.pack().first_part.begin, plan_.pack().first_part.bytes());
    return {};
  }
  const size_t results = plan_.pack().returning.bytes();
  // Another thread's kernel may come to use these mappings while they are being read.
  const bool reads_ahead = device_.handle().has(GANTRY_FEATURE_ALLOWS_RACING_READS) &&
                           stream_->copier.should_mirror(results) &&
                           results <= device_.handle().info().max_waiting_copy_bytes;
  strategy_ = reads_ahead ? Strategy::kReadsAhead : Strategy::kCopies;
  return {};
}

bool Region::might_be_deferred() const {
  return kernel_->kernel->traits.needs.lists_its_pointers != 0;
}

// It has held the lock since it entered, so no other thread sees the mappings that it has made.
void Region::defer_if_unseen(const Access* access) {
  if (!deferral_.is_permitted ||
      (access != nullptr && !HeldMappings::can_take_over_region(plan_, items_)) ||
      !stays_on_device(*kernel_->kernel, items_, plan_.upload, device_,
                       access != nullptr ? &access->table() : nullptr)) {
    return;
  }
  DeferredWork& work = *deferral_.work;
  if (access != nullptr) {
    const size_t new_bytes = HeldMappings::new_bytes(plan_);
    if (!work.admit_upload(plan_.upload, new_bytes)) {
      return;
    }
    deferral_.can_repeat = new_bytes == 0 && could_repeat(&access->table());
    withdraw(*access);
    work.held().take_over_region(*access, plan_, items_);
  } else {
    deferral_.can_repeat = could_repeat(nullptr);
  }
  work.keep_running(*kernel_->variables);
  deferral_.is_deferred = true;
}

// ---- Submitting ---------------------------------------------------------------------------------

Status Region::submit() {
  if (strategy_ != Strategy::kValuesOnly) {
    GANTRY_TRY(submit_uploads());
  }
  // Later work may take the place of a wait for a kernel that can be followed.
  const bool is_awaited = strategy_ != Strategy::kReadsAhead && !deferral_.is_deferred &&
                          !(call_.nowait && can_be_followed_);
  GANTRY_TRY(launch(is_awaited ? GANTRY_WORK_HOST_WAITS : 0));
  kernel_is_running_ = true;
  if (strategy_ == Strategy::kReadsAhead) {
    GANTRY_TRY(read_ahead());
  }
  end_ = stream_->queue->end();
  return {};
}

Status Region::submit_uploads() {
  for (const Transfer::Rect& move : variable_moves_) {
    GANTRY_TRY(stream_->copier.copy_on_device(move, nullptr));
  }
  if (!is_published_) {
    return submit_copies(GANTRY_HOST_TO_DEVICE, 0);
  }
  // Whoever wants this data too waits for the upload, and not for our kernel.
  GANTRY_TRY(submit_copies(GANTRY_HOST_TO_DEVICE, GANTRY_WORK_HOST_WAITS));
  const Fence uploaded = stream_->queue->end();
  // A device with no queue depth may run the kernel inside the launch, and nobody can poll the
  // queue meanwhile. So the upload is marked complete now, for other threads that want the data.
  if (device_.handle().info().queue_depth == 0) {
    GANTRY_TRY(uploaded.queue->wait(uploaded.ticket, Duration::zero()).take_status());
  }
  plan_.pending.seal(uploaded);
  return {};
}

// The host can read them only where they lie in its own memory.
void Region::pass_first_words(uint32_t parameters) {
  const AddressRange in_place =
      strategy_ == Strategy::kInPlace ? plan_.pack().first_part : AddressRange();
  uint32_t passed = 0;
  uint32_t bit = 1;
  for (const MapItem& item : items_.items) {
    if (!item.has(abi::kTargetParameter)) {
      continue;
    }
    if ((parameters & bit) != 0) {
      uint64_t word = 0;
      if (in_place.contains(item.device_base)) {
        std::memcpy(&word, as_pointer(item.device_base),
                    std::min(sizeof word, in_place.end - item.device_base));
        passed |= bit;
      }
      arguments_.add(word);
    }
    parameters &= ~bit;
    bit <<= 1;
  }
  // A launch with a struct of parameters has no items.
  for (; parameters != 0; parameters &= parameters - 1) {
    arguments_.add(0);
  }
  arguments_.add(passed);
}

Status Region::launch(uint32_t work_flags) {
  const Kernel& kernel = *kernel_->kernel;
  arguments_.reset(call_.takes_launch_environment);
  arguments_.set_packed(call_.packed_arguments);
  for (const MapItem& item : items_.items) {
    if (item.has(abi::kTargetParameter)) {
      arguments_.add(item.device_base);
    }
  }
  if (kernel.traits.needs.takes_first_words != 0) {
    pass_first_words(kernel.traits.needs.takes_first_words);
  }
  KernelTrail::Step step;
  if (deferral_.work != nullptr) {
    GANTRY_ASSIGN(step, deferral_.work->announce(kernel, call_.where));
    work_flags |= step.work_flags;
  }
  if (kernel.traits.needs.takes_start_mark != 0) {
    arguments_.add(step.start_mark);
  }
  if (info_wanted(kInfoLaunches)) {
    inform(device_.handle().number(), "launching {} as {} with {} teams of {} threads", describe(),
           kernel.name, shape_.block_count(), shape_.thread_count());
  }
  GANTRY_ASSIGN(const Launch launch,
                arguments_.prepare(stream_->launch_environment, kernel, shape_));
  return launch_kernel(launch, *stream_->queue, work_flags, activity_.get(), stream_->timer);
}

Status Region::read_ahead() {
  const AddressRange results = plan_.pack().returning;
  auto submit = [&] { return stream_->stager.read_ahead(results.begin, results.bytes()); };
  return activity_ != nullptr ? activity_->submit_ahead(stream_->timer, submit) : submit();
}

// ---- Leaving ------------------------------------------------------------------------------------

bool Region::may_submit_more() const {
  return !can_be_followed_ && std::ranges::any_of(items_.items, [](const MapItem& item) {
    return item.has(abi::kFrom);
  });
}

Status Region::follow_up() {
  if (!std::exchange(kernel_is_running_, false)) {
    return {};
  }
  kernel_->variables->end_kernel();
  return strategy_ == Strategy::kValuesOnly ? Status() : leave();
}

Status Region::leave() {
  {
    GANTRY_ASSIGN(const Access access, lock_to_leave());
    withdraw(access);
    if (strategy_ == Strategy::kReadsAhead && plan_.were_new_mappings_shared()) {
      stream_->stager.forget_mirror();
    }
    plan_.exit_region(access, items_);
    if (!release_or_publish(access)) {
      return {};
    }
  }
  // Later kernels are queued behind this one, and the download must not wait for them. That happens
  // if another thread has dropped its reference meanwhile, and left this region with the last.
  if (stream_->queue->end() != end_) [[unlikely]] {
    GANTRY_TRY(move_to_spare_stream());
  }
  return submit_download();
}

}  // namespace gantry
