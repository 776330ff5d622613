#include "libomptarget/construct.h"

#include "libomptarget/base/libomp.h"
#include "libomptarget/base/report.h"

namespace gantry {
namespace {

WorkSignature signature_of(const Kernel& kernel, const MapItems& items, uint64_t trip_count) {
  WorkSignature work(kernel.traits.environment, trip_count);
  for (const MapItem& item : items.items) {
    if (item.role == MapItem::Role::kLiteral) {
      work.add_scalar(item.base, item.bytes);
    } else {
      work.add_range(item.bytes);
    }
  }
  return work;
}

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

std::string Construct::describe() const {
  if (kind_ == ConstructKind::kRegion && kernel_ != nullptr) {
    return describe_kernel(kernel_->kernel->name);
  }
  constexpr const char* kNames[] = {"entering target data", "leaving target data", "target update",
                                    "the target region"};
  return kNames[static_cast<size_t>(kind_)];
}

void Construct::report_items() const {
  const int number = device_.handle().number();
  const std::string location = describe_location(where_);
  inform(number, "{}{}{}, with {} items", describe(), location.empty() ? "" : " at ", location,
         items_.items.size());
  for (const MapItem& item : items_.items) {
    inform(number, "  {} {}{}", describe_motion(item), describe_variable(item.name, item.range()),
           item.has(abi::kImplicit) ? ", implicit" : "");
  }
}

Result<bool> Construct::start(const ConstructCall& call) {
  kind_ = call.kind;
  where_ = call.where;
  nowait_ = call.nowait;
  kernel_ = nullptr;
  claims_variables_ = false;
  alone_ = false;
  found_present_ = false;
  if (kind_ == ConstructKind::kRegion) {
    GANTRY_ASSIGN(bool found, find_kernel(call.kernel_key));
    if (!found) {
      return false;
    }
  }
  GANTRY_TRY(items_.read(call.maps));
  if (info_wanted(kInfoItems)) {
    report_items();
  }
  GANTRY_TRY(images_.load_variables([&](const Program& program) {
    return items_.any_range([&](AddressRange range) { return program.has_variable_in(range); });
  }));
  // Before the maps, so that nobody waits on our transit while a stream is being made.
  GANTRY_ASSIGN(stream_, device_.borrow_stream());
  if (Observer::exists()) [[unlikely]] {
    activity_ =
        Activity::begin({kind_, describe(), &device_.handle(), call.caller, where_, nowait_});
    plan_.journal = activity_ != nullptr ? &activity_->planned : nullptr;
  }
  GANTRY_TRY(kind_ == ConstructKind::kRegion ? start_region(call) : start_data());
  return true;
}

Result<bool> Construct::find_kernel(const void* key) {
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
    known = known_kernels_.emplace(key, KnownKernel{*ready}).first;
  }
  kernel_ = &known->second;
  return true;
}

Result<Construct::Access> Construct::lock_when_settled() {
  return environment_.lock_when_settled([&](Transit& transit) {
    auto in_transit = [&](AddressRange range) { return transit.overlaps(range); };
    if (&transit == &plan_.transit) {
      return false;
    }
    return items_.any_range(in_transit) ||
           (claims_variables_ && std::ranges::any_of(kernel_->variables->contested, in_transit,
                                                     &DeclaredVariables::Copy::host));
  });
}

// For a plan that has no kernel still to come.
void Construct::publish_or_release(const Access& access) {
  published_ = !plan_.transit.empty();
  if (published_) {
    access.publish(plan_.transit);
  } else {
    plan_.release(access);
  }
}

void Construct::withdraw(const Access& access) {
  if (std::exchange(published_, false)) {
    access.withdraw(plan_.transit);
  }
}

Status Construct::start_data() {
  {
    GANTRY_ASSIGN(Access access, lock_when_settled());
    if (kind_ == ConstructKind::kEnterData) {
      GANTRY_TRY(plan_.enter(access, items_, where_));
    } else if (kind_ == ConstructKind::kExitData) {
      GANTRY_TRY(plan_.exit(access, items_));
    } else {
      GANTRY_TRY(plan_.update(access, items_, where_));
    }
    publish_or_release(access);
  }
  GANTRY_TRY(submit_uploads(GANTRY_WORK_HOST_WAITS));
  return submit_downloads();
}

Status Construct::submit(gantry_direction direction, Transfer& transfer, uint32_t work_flags) {
  auto move = [&] {
    return transfer.empty() ? Status() : stream_->copier.move(direction, transfer, work_flags);
  };
  if (activity_ != nullptr) [[unlikely]] {
    return activity_->submit_planned(direction, stream_->timer, move);
  }
  return move();
}

Status Construct::submit_uploads(uint32_t work_flags) {
  return submit(GANTRY_HOST_TO_DEVICE, plan_.upload, work_flags);
}

Status Construct::submit_downloads() {
  GANTRY_TRY(submit(GANTRY_DEVICE_TO_HOST, plan_.download, GANTRY_WORK_HOST_WAITS));
  plan_.transit.seal(stream_->queue->end());
  return {};
}

Status Construct::start_region(const ConstructCall& call) {
  GANTRY_ASSIGN(LaunchShape shape,
                choose_shape(device_.handle().info(), kernel_->kernel->traits, call.launch));
  claims_variables_ = kernel_->variables->has_contested;
  const bool only_literals = std::ranges::all_of(
      items_.items, [](const MapItem& item) { return item.role == MapItem::Role::kLiteral; });
  if (only_literals && !claims_variables_) {
    plan_.skip(items_);
  } else {
    GANTRY_TRY(enter_region(call.launch.trip_count));
  }
  GANTRY_TRY(launch(call, shape));
  if (claims_variables_ && !alone_) {
    plan_.transit.seal(stream_->queue->end());
  }
  return {};
}

// Empty if the small mappings are to be copied.
Result<AddressRange> Construct::offer_in_place(uint64_t trip_count) {
  if (!alone_ || !stream_->copier.allows_in_place() ||
      !kernel_->in_place.start_region(signature_of(*kernel_->kernel, items_, trip_count))) {
    return AddressRange();
  }
  GANTRY_ASSIGN(uintptr_t space, stream_->stager.lend_in_place());
  return AddressRange::of(space, Stager::kInPlaceLimit);
}

Status Construct::enter_region(uint64_t trip_count) {
  if (kernel_->moved_nothing && !claims_variables_) {
    GANTRY_ASSIGN(Access access, lock_when_settled());
    found_present_ = plan_.enter_present(access, items_);
    if (found_present_) {
      return {};
    }
  }
  alone_ = is_alone();
  GANTRY_ASSIGN(AddressRange offered, offer_in_place(trip_count));
  variable_moves_.clear();
  {
    GANTRY_ASSIGN(Access access, lock_when_settled());
    DeclaredVariables::claim(access, *kernel_->variables, variable_moves_);
    GANTRY_TRY(plan_.enter(access, items_, where_, offered));
    claims_variables_ = !kernel_->variables->contested.empty();
    for (const DeclaredVariables::Copy& copy : kernel_->variables->contested) {
      plan_.transit.add(copy.host);
    }
    published_ = !plan_.transit.empty();
    if (published_) {
      access.publish(plan_.transit);
    }
  }
  kernel_->moved_nothing = !published_ && plan_.pack().bytes == 0;
  for (const Transfer::Rect& move : variable_moves_) {
    GANTRY_TRY(stream_->copier.copy_on_device(move, nullptr));
  }
  if (!published_ || alone_) {
    return submit_uploads(0);
  }

  // Whoever wants this data too should wait for the upload, and not for our kernel.
  GANTRY_TRY(submit_uploads(GANTRY_WORK_HOST_WAITS));
  const Fence uploaded = stream_->queue->end();
  // Where copies are immediate a kernel may be too, and nobody can poll the queue while it runs.
  if (device_.handle().has(GANTRY_FEATURE_NEEDS_NO_STAGING)) {
    GANTRY_TRY(uploaded.queue->wait(uploaded.ticket, Duration::zero()).take_status());
  }
  if (!claims_variables_) {
    plan_.transit.seal(uploaded);
  }
  return {};
}

// A guess that no other construct will want our data, which saves a signal and a wait. If it is
// wrong, the other one waits for our kernel, and the guess is not made again on this device. It
// also lets copies vanish or move ahead, which a profiler could not follow.
bool Construct::is_alone() const {
  return !nowait_ && activity_ == nullptr &&
         !device_.handle().has(GANTRY_FEATURE_NEEDS_NO_STAGING) && !environment_.is_contended() &&
         abi::omp_in_parallel() == 0;
}

Status Construct::launch(const ConstructCall& call, const LaunchShape& shape) {
  arguments_.reset(call.takes_launch_environment);
  arguments_.set_packed(call.packed_arguments);
  for (const MapItem& item : items_.items) {
    if (item.has(abi::kTargetParameter)) {
      arguments_.add(item.device_base);
    }
  }
  if (info_wanted(kInfoLaunches)) {
    inform(device_.handle().number(), "launching {} as {} with {} teams of {} threads", describe(),
           kernel_->kernel->name, shape.block_count(), shape.thread_count());
  }
  // What comes back is decided after the kernel. Reading it ahead leaves one wait for the region.
  const AddressRange returning = plan_.pack().returning;
  const bool read_ahead =
      alone_ && !plan_.pack().in_place && stream_->copier.should_mirror(returning.bytes());
  auto submit_kernel = [&] {
    return arguments_.launch(device_, *stream_, *kernel_->kernel, shape,
                             read_ahead ? 0 : GANTRY_WORK_HOST_WAITS);
  };
  if (activity_ != nullptr) [[unlikely]] {
    const Operation kernel = {.kind = Operation::Kind::kKernel,
                              .name = kernel_->kernel->lasting_name,
                              .to = {&device_.handle()},
                              .requested_teams = call.launch.teams[0],
                              .teams = shape.block_count(),
                              .threads = shape.thread_count()};
    GANTRY_TRY(activity_->submit({&kernel, 1}, stream_->timer, submit_kernel));
  } else {
    GANTRY_TRY(submit_kernel());
  }
  kernel_running_ = true;
  return read_ahead ? stream_->stager.read_ahead(returning.begin, returning.bytes()) : Status();
}

Status Construct::leave_region() {
  if (!published_ && !plan_.holds_anything()) {
    return {};
  }
  if (found_present_ && plan_.leave_present(environment_.lock())) {
    return {};
  }
  claims_variables_ = false;
  {
    GANTRY_ASSIGN(Access access, lock_when_settled());
    withdraw(access);
    plan_.exit_region(access, items_);
    publish_or_release(access);
  }
  return submit_downloads();
}

bool Construct::may_submit_more() const {
  return kernel_running_ && std::ranges::any_of(items_.items, [&](const MapItem& item) {
           return item.has(abi::kFrom) && (published_ || item.has(abi::kAlways));
         });
}

void Construct::leave_thread() {
  if (activity_ != nullptr) {
    activity_->leave_thread();
  }
}

Result<bool> Construct::advance(Duration timeout) {
  Queue& queue = *stream_->queue;
  if (kernel_running_) {
    Result<bool> kernel_finished = queue.wait(queue.end().ticket, timeout);
    if (!kernel_finished.ok() || !*kernel_finished) {
      return kernel_finished;
    }
    kernel_running_ = false;
    kernel_->in_place.end_region(plan_.pack().bytes);
    GANTRY_TRY(leave_region());
  }
  GANTRY_ASSIGN(bool copied, queue.wait(queue.end().ticket, timeout));
  if (!copied) {
    return false;
  }
  if (published_) {
    const Access access = environment_.lock();
    withdraw(access);
    plan_.release(access);
  }
  if (activity_ != nullptr) [[unlikely]] {
    std::exchange(activity_, nullptr)->end();
  }
  stream_ = {};
  return true;
}

}  // namespace gantry
