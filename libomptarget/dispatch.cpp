#include "libomptarget/dispatch.h"

#include <algorithm>
#include <iterator>

#include "libomptarget/base/report.h"
#include "libomptarget/ordering/target_tasks.h"
#include "libomptarget/ordering/task_waits.h"
#include "libomptarget/process/exit_gate.h"
#include "libomptarget/process/stop_program.h"
#include "support/names.h"
#include "support/text.h"

namespace gantry {
namespace {

// Each holds a stream. Beyond this, a nowait construct occupies its thread until it is over.
constexpr int kMostPendingNowaits = 32;
// A short kernel is over sooner than libomp could queue its task again.
constexpr auto kTimeSlice = std::chrono::microseconds(30);
// The thread has other pending constructs to look at.
constexpr auto kOldestNap = std::chrono::milliseconds(10);

// Never silently: a program that meant to offload would just seem slow.
void fall_back_to_host(const abi::Ident* where, const void* kernel_key,
                       const TargetDevice* target) {
  static constinit std::atomic<bool> warned = false;
  static constinit std::atomic<const void*> last_allowed = &warned;
  if (last_allowed.load(std::memory_order_relaxed) == kernel_key) {
    return;
  }
  Runtime& runtime = Runtime::get();
  const Runtime::Mismatch mismatch = runtime.explain_mismatch(kernel_key);
  if (target != nullptr && mismatch.another_device_fits) {
    stop_program(where, fmt::format("{} cannot run this construct, though another device can: {}",
                                    target->device.handle().describe(), mismatch.explanation));
  }
  if (runtime.policy() == abi::kOffloadMandatory) {
    stop_program(where, fmt::format("no device can run this construct, and OMP_TARGET_OFFLOAD is "
                                    "mandatory: {}",
                                    mismatch.explanation));
  }
  if (!warned.exchange(true)) {
    log(GANTRY_LOG_WARN, "no device can run a construct, so it runs on the host: {}",
        mismatch.explanation);
  }
  last_allowed = kernel_key;
}

// The construct that finds a device's fault need not be the one that caused it.
std::string explain(const Status& failure, const Construct& construct, const DeviceHandle& device) {
  std::vector<std::string> suspects;
  if (device.is_lost()) {
    std::ranges::transform(device.suspects(), std::back_inserter(suspects), describe_kernel);
  }
  if (suspects.empty() || suspects == std::vector{construct.describe()}) {
    return fmt::format("{} failed on {}: {}", construct.describe(), device.describe(),
                       failure.message());
  }
  return fmt::format("{} cannot finish on {}, which had a fault in {}: {}", construct.describe(),
                     device.describe(), join(suspects, " or in "), failure.message());
}

bool succeeded(Result<bool> result, TargetDevice& target, const Construct& construct) {
  if (result.ok()) [[likely]] {
    return *result;
  }
  if (info_wanted(kInfoTableOnError)) {
    target.data.print_table();
  }
  Observer::flush_all();
  stop_program(construct.where(), explain(result.status(), construct, target.device.handle()));
}

class PendingConstruct : public Continuation {
 public:
  PendingConstruct(TargetDevice& target, Turn turn, LeasePool<Construct>::Lease construct)
      : target_(target), turn_(std::move(turn)), construct_(std::move(construct)) {
    ++target_.pending_nowaits;
  }
  ~PendingConstruct() override { --target_.pending_nowaits; }

  bool resume() override {
    if (succeeded(construct_->advance(kTimeSlice), target_, *construct_)) {
      return true;
    }
    // libomp calls again at once, so a long kernel would otherwise keep a core busy.
    const Duration waited = Clock::now() - started_;
    if (waited > Duration(target_.device.handle().info().spin_nanoseconds)) {
      nap(std::min<Duration>(waited, kOldestNap));
    }
    return false;
  }

 private:
  TargetDevice& target_;
  const Turn turn_;
  const LeasePool<Construct>::Lease construct_;
  const Clock::time_point started_ = Clock::now();
};

}  // namespace

TargetDevice* choose_device(const abi::Ident* where, int64_t number) {
  Runtime& runtime = Runtime::get();
  if (runtime.policy() == abi::kOffloadDisabled) {
    return nullptr;
  }
  if (runtime.device_count() == 0 && number != abi::kInvalidDevice) {
    fall_back_to_host(where, nullptr, nullptr);
    return nullptr;
  }
  const bool by_default = number == abi::kDefaultDevice;
  Result<TargetDevice*> target =
      runtime.open_device(by_default ? abi::omp_get_default_device() : number);
  if (!target.ok()) [[unlikely]] {
    const bool bad_default = by_default && target.status().is(GANTRY_ERROR_INVALID_ARGUMENT);
    stop_program(where, fmt::format("{}{}", target.status().message(),
                                    bad_default ? " (it is the default device; see "
                                                  "OMP_DEFAULT_DEVICE and omp_set_default_device)"
                                                : ""));
  }
  // A routine numbered this device before any image came. Data must stay where the regions run.
  if (*target != nullptr && !(*target)->images.has_ever_matched() &&
      runtime.has_ever_had_programs()) [[unlikely]] {
    fall_back_to_host(where, nullptr, *target);
    return nullptr;
  }
  runtime.warn_of_idle_gpus_once();
  return *target;
}

bool dispatch(int64_t device_number, const ConstructCall& call) {
  const Visit visit(call.nowait ? Visit::Kind::kDeferred : Visit::Kind::kOrdinary);
  TargetDevice* target = choose_device(call.where, device_number);
  if (target == nullptr) {
    return false;
  }
  Turn turn = turn_of_construct(target->device);
  if (const Status waited = turn.wait(); !waited.ok()) [[unlikely]] {
    stop_program(call.where, waited.within(target->device.handle().describe()).message());
  }
  LeasePool<Construct>::Lease construct = target->constructs.try_borrow();
  if (!construct) {
    construct = target->constructs.add(std::make_unique<Construct>(target->data, target->images));
  }
  if (!succeeded(construct->start(call), *target, *construct)) {
    fall_back_to_host(call.where, call.kernel_key, target);
    return false;
  }

  if (!call.nowait) {
    return succeeded(construct->advance(Queue::kForever), *target, *construct);
  }
  if (turn && !construct->may_submit_more()) {
    turn.note_submitted(construct->queue());
  }
  const int32_t thread = abi::__kmpc_global_thread_num(call.where);
  const HelperWait helper_wait(thread);
  void** slot = helper_wait.granted() ? nullptr : continuation_slot(thread);
  if (slot == nullptr || target->pending_nowaits >= kMostPendingNowaits) {
    return succeeded(construct->advance(Queue::kForever), *target, *construct);
  }
  if (!succeeded(construct->advance(kTimeSlice), *target, *construct)) {
    construct->leave_thread();
    *slot = static_cast<Continuation*>(
        new PendingConstruct(*target, std::move(turn), std::move(construct)));
  }
  return true;
}

}  // namespace gantry
