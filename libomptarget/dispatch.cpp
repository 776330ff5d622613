#include "libomptarget/dispatch.h"

#include <dlfcn.h>

#include "libomptarget/exit_gate.h"
#include "libomptarget/helper_threads.h"
#include "libomptarget/report.h"

namespace gantry {
namespace {

// Each holds a stream. Beyond this, a nowait construct occupies its thread until it is over.
constexpr int kMostPendingNowaits = 32;
// A short kernel is over sooner than libomp could queue its task again.
constexpr auto kTurn = std::chrono::microseconds(30);
// The thread has other pending constructs to look at.
constexpr auto kOldestNap = std::chrono::milliseconds(10);

struct PendingConstruct {
  TargetDevice& target;
  LeasePool<Construct>::Lease construct;
  Clock::time_point started;
};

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

bool succeeded(Result<bool> result, TargetDevice& target, const Construct& construct) {
  if (result.ok()) [[likely]] {
    return *result;
  }
  if (info_wanted(kInfoTableOnError)) {
    target.data.print_table();
  }
  stop_program(construct.where(),
               fmt::format("{} failed on {}: {}", construct.describe(),
                           target.device.handle().describe(), result.status().message()));
}

// libomp looks the query up once, and cannot see it if a dlopen has loaded us privately.
bool libomp_can_resume() {
  static const bool visible =
      dlsym(dlopen(nullptr, RTLD_LAZY), "__tgt_target_nowait_query") != nullptr;
  return visible;
}

// Handing a task back wakes another helper each time, and all that are awake spin until it is over.
// So a helper waits for its construct itself, as long as half of the others stay free.
class HelperWait {
 public:
  explicit HelperWait(int32_t thread)
      : granted_(waiting.fetch_add(1) < helper_thread_count() / 2 && is_helper_thread(thread)) {
    waiting -= granted_ ? 0 : 1;
  }
  HelperWait(const HelperWait&) = delete;
  ~HelperWait() { waiting -= granted_ ? 1 : 0; }

  bool granted() const { return granted_; }

 private:
  static inline constinit std::atomic<int32_t> waiting = 0;
  const bool granted_;
};

// Null if the current task cannot outlive its routine.
void** handle_slot_of_task(int32_t thread) {
  if (!abi::__kmpc_omp_has_task_team(thread) || !libomp_can_resume()) {
    return nullptr;
  }
  void** slot = abi::__kmpc_omp_get_target_async_handle_ptr(thread);
  return slot != nullptr && *slot == nullptr ? slot : nullptr;
}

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
  return *target;
}

bool dispatch(int64_t device_number, const ConstructCall& call) {
  const Visit visit(call.nowait ? Visit::Kind::kDeferred : Visit::Kind::kOrdinary);
  TargetDevice* target = choose_device(call.where, device_number);
  if (target == nullptr) {
    return false;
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
  const int32_t thread = abi::__kmpc_global_thread_num(call.where);
  const HelperWait helper_wait(thread);
  void** slot = helper_wait.granted() ? nullptr : handle_slot_of_task(thread);
  if (slot == nullptr || target->pending_nowaits >= kMostPendingNowaits) {
    return succeeded(construct->advance(Queue::kForever), *target, *construct);
  }
  if (!succeeded(construct->advance(kTurn), *target, *construct)) {
    ++target->pending_nowaits;
    *slot = new PendingConstruct{*target, std::move(construct), Clock::now()};
  }
  return true;
}

void resume(void*& handle) {
  const Visit visit(Visit::Kind::kDeferred);
  auto* pending = static_cast<PendingConstruct*>(handle);
  TargetDevice& target = pending->target;
  if (succeeded(pending->construct->advance(kTurn), target, *pending->construct)) {
    --target.pending_nowaits;
    delete pending;
    handle = nullptr;
    return;
  }
  // libomp calls again at once, so a long kernel would otherwise keep a core busy.
  const Duration waited = Clock::now() - pending->started;
  if (waited > Duration(target.device.handle().info().spin_nanoseconds)) {
    nap(std::min<Duration>(waited, kOldestNap));
  }
}

}  // namespace gantry
