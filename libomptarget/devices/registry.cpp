#include "libomptarget/devices/registry.h"

#include "libomptarget/abi/source_names.h"
#include "libomptarget/devices/default_device.h"
#include "libomptarget/devices/offload_policy.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "libomptarget/images/image_mismatch.h"
#include "libomptarget/nowait/interception.h"
#include "libomptarget/tasks/batch.h"
#include "runtime/observers/observers.h"
#include "runtime/process/call_stack.h"
#include "runtime/process/exit.h"
#include "runtime/process/host_objects.h"
#include "runtime/process/loader_lock.h"
#include "runtime/process/runtime_entry.h"
#include "support/settings.h"

namespace gantry {
namespace {

bool belongs_to_executable(const abi::Descriptor& descriptor) {
  return descriptor.image_count > 0 &&
         find_host_object(as_address(descriptor.images[0].begin)).is_executable;
}

}  // namespace

Runtime& Runtime::get() {
  // The guard of a static would be a lock that is held across calls of the loader.
  static constinit std::atomic<Runtime*> instance = nullptr;
  if (instance.load(std::memory_order_acquire) == nullptr) [[unlikely]] {
    with_loader_lock([] { instance = instance != nullptr ? instance.load() : new Runtime; });
  }
  return *instance.load(std::memory_order_acquire);
}

Runtime::Runtime()
    : policy_(read_offload_policy()), platform_(library_folder() + "/gantry", with_loader_lock) {
  info_topics = settings().number(Setting::kInfo);
  devices_chosen_ = policy_ == abi::kOffloadDisabled;
  call_in_forked_child([] { get().recover_from_fork(); });
  static constexpr ExitHooks kExitHooks = {finish_own_tasks, other_threads_have_tasks};
  guard_exit(kExitHooks);
  intercept_tasks();
  start_timeline();
  start_summary();
  connect_ompt_tool([] { return get().device_count(); });
}

void Runtime::recover_from_fork() {
  RuntimeEntry::forget_parents_threads();
  platform_.abandon_after_fork(RuntimeEntry::was_cut_short_by_fork());
}

void Runtime::choose_all_devices() {
  if (policy_ == abi::kOffloadDisabled) {
    return;
  }
  const RuntimeEntry entry(RuntimeEntry::Kind::kLoading);
  platform_.add_all_devices();
  std::scoped_lock lock(mutex_);
  adopt_new_devices();
}

void Runtime::adopt_new_devices() {
  if (device_count_ == 0 && platform_.count() > 0) {
    choose_default_device(platform_.count());
  }
  for (int number = device_count_; number < platform_.count(); ++number) {
    devices_[number] = std::make_unique<TargetDevice>(platform_, platform_.device(number));
    for (Registration& registration : registrations_) {
      registration.matched |= devices_[number]->images.add(registration.program);
    }
    device_count_ = number + 1;
  }
  devices_chosen_ = true;
}

// Plugins start here, and not at the first construct, so that their vendors' exit handlers are
// registered before the program's own and thus run after them.
void Runtime::register_program(const abi::Descriptor& descriptor) {
  if (policy_ == abi::kOffloadDisabled) {
    return;
  }
  const RuntimeEntry entry(RuntimeEntry::Kind::kLoading);
  if (std::optional<Registration> earlier = find_registration(descriptor)) {
    remove(*earlier->program);
  }
  Result<Program> read = Program::read(descriptor);
  if (!read.ok()) {
    log(GANTRY_LOG_ERROR, "a program cannot be registered: {}", read.status().message());
    return;
  }
  read->requirements |= requirements_;
  read->extent = find_host_object(as_address(&descriptor)).extent;
  Registration registration = {std::make_shared<const Program>(std::move(*read)),
                               belongs_to_executable(descriptor) || is_called_at_startup()};
  platform_.add_devices_for(registration.program->images, registration.program->needed_features());

  {
    std::scoped_lock lock(mutex_);
    adopt_new_devices();
    for (int number = 0; number < device_count_; ++number) {
      registration.matched |= device(number).images.add(registration.program);
    }
    registrations_.push_back(registration);
    ever_registered_ = true;
  }
  if (!settings().is_on(Setting::kLazyLoad)) {
    load_everywhere(*registration.program);
  }
}

// The first construct that needs the image tries again, and can stop the program.
void Runtime::load_everywhere(const Program& program) {
  for (int number = 0; number < device_count_; ++number) {
    if (device(number).device.handle().is_lost()) {
      continue;
    }
    if (Status loaded = device(number).images.load_whole(program); !loaded.ok()) {
      log(GANTRY_LOG_WARN, "{}: {}", device(number).device.handle().describe(), loaded.message());
    }
  }
}

Status Runtime::add_devices_for(Bytes image) {
  GANTRY_ASSIGN(ImageIdentity identity, identify_image(image));
  if (policy_ == abi::kOffloadDisabled) {
    return {GANTRY_ERROR_UNAVAILABLE, "there are no devices: OMP_TARGET_OFFLOAD is disabled"};
  }
  if (!platform_.add_devices_for({&image, 1}, 0)) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "no device can run the image, which is for {}. {}",
                 identity.architecture, gantry::explain_mismatch(platform_, image));
  }
  std::scoped_lock lock(mutex_);
  adopt_new_devices();
  return {};
}

std::optional<Runtime::Registration> Runtime::find_registration(const abi::Descriptor& descriptor) {
  std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(registrations_, &descriptor,
                                 [](const Registration& each) { return each.program->descriptor; });
  return found != registrations_.end() ? std::optional(*found) : std::nullopt;
}

bool Runtime::unregister_program(const abi::Descriptor& descriptor) {
  const std::optional<Registration> registration = find_registration(descriptor);
  // In such a child nothing is loaded that could be used, and even the dynamic linker may be stuck.
  if (!registration || RuntimeEntry::was_cut_short_by_fork()) {
    return false;
  }
  if (is_called_by_exit()) {
    finish_own_tasks();
  } else if (!registration->is_permanent) {
    const RuntimeEntry entry(RuntimeEntry::Kind::kLoading);
    remove(*registration->program);
    return true;
  }
  // At exit its memory stays, and later destructors or other threads may still offload. A thread
  // that exits from inside the runtime may hold what the image's destructors would need.
  if (!RuntimeEntry::is_under_way()) {
    const RuntimeEntry entry(RuntimeEntry::Kind::kLoading);
    for (int number = 0; number < device_count_; ++number) {
      device(number).images.run_destructors(*registration->program);
    }
  }
  return false;
}

void Runtime::remove(const Program& program) {
  {
    std::scoped_lock lock(mutex_);
    std::erase_if(registrations_,
                  [&](const Registration& each) { return each.program.get() == &program; });
  }
  for (int number = 0; number < device_count_; ++number) {
    TargetDevice& target = device(number);
    const Status removed = on_device(&target, target.images.remove(program));
    // Other images would go on with a stale variable.
    if (removed.is(GANTRY_ERROR_UNSUPPORTED)) {
      stop_program(nullptr, removed.message());
    } else if (!removed.ok()) {
      log(GANTRY_LOG_WARN, "{}", removed.message());
    }
    if (!target.device.handle().is_lost()) {
      target.data.forget_names(program.extent);
    }
  }
}

Result<TargetDevice*> Runtime::find_device(int64_t number) {
  const int count = device_count();
  if (number == count || number == abi::kInitialDevice) {
    return static_cast<TargetDevice*>(nullptr);
  }
  if (number < 0 || number > count) {
    const std::string devices =
        count == 0 ? "there are none" : fmt::format("the devices are 0 to {}", count - 1);
    return error(GANTRY_ERROR_INVALID_ARGUMENT, "invalid device number {}: {}, and the host is {}",
                 number, devices, count);
  }
  return &device(static_cast<int>(number));
}

Result<TargetDevice*> Runtime::open_device(int64_t number) {
  GANTRY_ASSIGN(TargetDevice * target, find_device(number));
  if (target == nullptr) {
    return target;
  }
  if (Status opened = target->device.open(); !opened.ok()) {
    return opened.within(target->device.handle().describe());
  }
  return target;
}

void Runtime::warn_of_idle_gpus_once() {
  if (looked_for_idle_gpus_.load(std::memory_order_relaxed) ||
      looked_for_idle_gpus_.exchange(true)) {
    return;
  }
  std::vector<std::shared_ptr<const Program>> programs;
  {
    std::scoped_lock lock(mutex_);
    for (const Registration& registration : registrations_) {
      programs.push_back(registration.program);
    }
  }
  warn_of_idle_gpus(platform_, programs);
}

Runtime::Mismatch Runtime::explain_mismatch(const void* kernel_key) {
  std::vector<std::shared_ptr<const Program>> holders;
  bool another_device_fits = false;
  {
    std::scoped_lock lock(mutex_);
    for (const auto& [program, is_permanent, matched] : registrations_) {
      if (kernel_key == nullptr || program->kernels.contains(kernel_key)) {
        holders.push_back(program);
        another_device_fits |= matched;
      }
    }
  }
  return {gantry::explain_mismatch(platform_, holders), another_device_fits};
}

}  // namespace gantry
