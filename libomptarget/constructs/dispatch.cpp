#include "libomptarget/constructs/dispatch.h"

#include <algorithm>
#include <iterator>

#include "libomptarget/abi/source_names.h"
#include "libomptarget/constructs/data_construct.h"
#include "libomptarget/constructs/data_regions.h"
#include "libomptarget/constructs/deferred_work.h"
#include "libomptarget/constructs/host_fallback.h"
#include "libomptarget/constructs/region.h"
#include "libomptarget/diagnostics/info.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "plugins-nextgen/common/devices/per_device.h"
#include "runtime/process/runtime_entry.h"
#include "support/names.h"
#include "support/text.h"

namespace gantry {
namespace {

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

template <class Kind>
ConstructLease borrow(TargetDevice& target) {
  struct Pool : LeasePool<Construct> {};  // one for each kind
  Pool& pool = per_device<Pool>(target.device);
  ConstructLease construct = pool.try_borrow();
  return construct ? std::move(construct)
                   : pool.add(std::make_unique<Kind>(target.data, target.images));
}

bool run_on(TargetDevice* target, const ConstructCall& call) {
  const bool may_defer = DeferredWork::take_permission();
  if (may_defer && target != nullptr && DeferredWork::try_repeat(*target, call)) {
    return true;
  }
  DeferredWork::finish_unless_followed_by(target, call);
  if (target == nullptr) {
    return false;
  }
  const OrderToken token = OrderToken::take(&target->device);
  await_events(token, call.where, *target);
  ConstructLease construct = prepare_construct(*target, call);
  if (!construct) {
    DeferredWork::finish();
    return false;
  }
  if (!DeferredWork::try_run(*target, construct, may_defer)) {
    run_to_end(*target, *construct);
  }
  return true;
}

}  // namespace

void stop_for(const Status& failure, TargetDevice& target, const Construct& construct) {
  if (info_wanted(kInfoTableOnError)) {
    target.data.print_table();
  }
  Observer::flush_all();
  DeferredWork::stop_if_to_blame(failure, target);
  stop_program(construct.call().where, explain(failure, construct, target.device.handle()));
}

TargetDevice* choose_device(const ConstructCall& call, int64_t number) {
  Registry& registry = Registry::get();
  if (registry.policy() == abi::kOffloadDisabled) {
    return nullptr;
  }
  if (registry.device_count() == 0 && number != abi::kInvalidDevice) {
    fall_back_to_host(call, nullptr, nullptr);
    return nullptr;
  }
  const bool by_default = number == abi::kDefaultDevice;
  Result<TargetDevice*> target =
      registry.open_device(by_default ? abi::omp_get_default_device() : number);
  if (!target.ok()) [[unlikely]] {
    const bool bad_default = by_default && target.status().is(GANTRY_ERROR_INVALID_ARGUMENT);
    stop_program(call.where,
                 fmt::format("{}{}", target.status().message(),
                             bad_default ? " (it is the default device; see "
                                           "OMP_DEFAULT_DEVICE and omp_set_default_device)"
                                         : ""));
  }
  // A routine numbered this device before any image came. Data must stay where the regions run.
  if (*target != nullptr && !(*target)->images.has_ever_matched() &&
      registry.has_ever_had_programs()) [[unlikely]] {
    fall_back_to_host(call, nullptr, *target);
    return nullptr;
  }
  registry.warn_of_idle_gpus_once();
  return *target;
}

void await_events(const OrderToken& token, const abi::Ident* where, const TargetDevice& target) {
  if (const Status waited = token.wait(); !waited.ok()) [[unlikely]] {
    stop_program(where, on_device(&target, waited.clone()).message());
  }
}

ConstructLease prepare_construct(TargetDevice& target, const ConstructCall& call) {
  restore_if_marked(call.maps);
  ConstructLease construct =
      call.kind == ConstructKind::kRegion ? borrow<Region>(target) : borrow<DataConstruct>(target);
  if (!checked(construct->prepare(call), target, *construct)) {
    fall_back_to_host(call, call.kernel_key, &target);
    return {};
  }
  return construct;
}

void run_to_end(TargetDevice& target, Construct& construct) {
  // Before the maps, so that nobody waits for our copies while a stream is being made.
  const StreamLease stream = checked(target.device.borrow_stream(), target, construct);
  checked(construct.plan(*stream), target, construct);
  checked(construct.submit(), target, construct);
  checked(construct.advance(Queue::kForever), target, construct);
}

bool dispatch(int64_t device_number, const ConstructCall& call) {
  const RuntimeEntry entry;
  return run_on(choose_device(call, device_number), call);
}

void dispatch_data_begin(int64_t device_number, const ConstructCall& call) {
  const RuntimeEntry entry;
  restore_if_marked(call.maps);
  TargetDevice* target = choose_device(call, device_number);
  const DataRegionStart start(call.maps, target);
  run_on(target, call);
  start.finish();
}

void dispatch_data_end(int64_t device_number, ConstructCall call) {
  const RuntimeEntry entry;
  const std::optional<TargetDevice*> began_on = end_data_region(call.maps);
  if (began_on && *began_on == nullptr) {
    DeferredWork::finish();
    return;
  }
  // Only the default device can have changed since the start. A number that the call gives is
  // obeyed, since a program that calls us by hand may use one set of arrays for several devices.
  const bool is_remembered = began_on && device_number == abi::kDefaultDevice;
  call.ends_data_region = began_on.has_value();
  run_on(choose_device(call, is_remembered ? (*began_on)->number() : device_number), call);
}

}  // namespace gantry
