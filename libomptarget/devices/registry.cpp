#include "libomptarget/devices/registry.h"

#include "libomptarget/abi/source_names.h"
#include "libomptarget/devices/default_device.h"
#include "libomptarget/devices/offload_policy.h"
#include "libomptarget/diagnostics/stop_program.h"
#include "libomptarget/images/image_mismatch.h"
#include "libomptarget/tasks/batch.h"
#include "runtime/process/call_stack.h"
#include "runtime/process/host_objects.h"
#include "runtime/process/runtime_entry.h"
#include "support/log.h"
#include "support/settings.h"

namespace gantry {
namespace {

bool belongs_to_executable(const abi::Descriptor& descriptor) {
  return descriptor.image_count > 0 &&
         find_host_object(as_address(descriptor.images[0].begin)).is_executable;
}

}  // namespace

Registry::Registry() : policy_(read_offload_policy()) {}

void Registry::adopt_devices(int count) {
  if (policy_ == abi::kOffloadDisabled) {
    return;
  }
  std::scoped_lock lock(mutex_);
  if (device_count_ == 0 && count > 0) {
    choose_default_device(count);
  }
  for (int number = device_count_; number < count; ++number) {
    devices_[number] = std::make_unique<TargetDevice>(DeviceList::get().device(number));
    for (Registration& registration : registrations_) {
      registration.matched |= devices_[number]->images.add(registration.program);
    }
    device_count_ = number + 1;
  }
}

// Plugins start here, and not at the first construct, so that their vendors' exit handlers are
// registered before the program's own and thus run after them.
void Registry::register_program(const abi::Descriptor& descriptor) {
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
  read->extent = find_host_object(as_address(&descriptor)).extent;
  read->is_executable = belongs_to_executable(descriptor);
  Registration registration = {std::make_shared<const Program>(std::move(*read)),
                               belongs_to_executable(descriptor) || is_called_at_startup()};
  DeviceList::get().add_devices_for_program(registration.program->images,
                                            registration.program->needed_features());

  {
    std::scoped_lock lock(mutex_);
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
void Registry::load_everywhere(const Program& program) {
  for (int number = 0; number < device_count_; ++number) {
    if (device(number).device.handle().is_lost()) {
      continue;
    }
    if (Status loaded = device(number).images.load_whole(program); !loaded.ok()) {
      log(GANTRY_LOG_WARN, "{}: {}", device(number).device.handle().describe(), loaded.message());
    }
  }
}

std::optional<Registry::Registration> Registry::find_registration(
    const abi::Descriptor& descriptor) {
  std::scoped_lock lock(mutex_);
  auto found = std::ranges::find(registrations_, &descriptor,
                                 [](const Registration& each) { return each.program->descriptor; });
  return found != registrations_.end() ? std::optional(*found) : std::nullopt;
}

bool Registry::unregister_program(const abi::Descriptor& descriptor) {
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

void Registry::remove(const Program& program) {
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

Result<TargetDevice*> Registry::open_device(int64_t number) {
  GANTRY_ASSIGN(const bool is_host, is_host_number(number, device_count()));
  if (is_host) {
    return nullptr;
  }
  TargetDevice* target = &device(static_cast<int>(number));
  GANTRY_TRY(on_device(target, target->device.open()));
  bind_thread_if_default(target->device.handle());
  return target;
}

void Registry::warn_of_idle_gpus_once() {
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
  warn_of_idle_gpus(DeviceList::get().platform(), programs);
}

Registry::Mismatch Registry::explain_mismatch(const void* kernel_key) {
  std::vector<std::shared_ptr<const Program>> programs;
  bool another_device_fits = false;
  {
    std::scoped_lock lock(mutex_);
    for (const auto& [program, is_permanent, matched] : registrations_) {
      if (kernel_key == nullptr || program->kernels.contains(kernel_key)) {
        programs.push_back(program);
        another_device_fits |= matched;
      }
    }
  }
  return {gantry::explain_mismatch(DeviceList::get().platform(), programs), another_device_fits};
}

}  // namespace gantry
