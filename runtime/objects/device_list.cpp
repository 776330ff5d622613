#include "runtime/objects/device_list.h"

#include "plugins-nextgen/common/modules/image_advice.h"
#include "runtime/objects/user_memory.h"
#include "runtime/observers/leak_report.h"
#include "runtime/observers/profilers.h"
#include "runtime/process/exit.h"
#include "runtime/process/front_end.h"
#include "runtime/process/host_objects.h"
#include "runtime/process/loader_lock.h"
#include "runtime/process/runtime_entry.h"
#include "support/images/image_format.h"
#include "support/plugin/services.h"
#include "support/system/fork.h"

namespace gantry {
namespace {

void recover_from_fork() {
  RuntimeEntry::forget_parents_threads();
  DeviceList::get().platform().abandon_after_fork(RuntimeEntry::was_cut_short_by_fork());
}

// The loader runs this after the destructors of all that is linked against this library, which may
// still use the devices. An exit handler would come before some of them.
[[gnu::destructor]] void end_runtime() {
  if (DeviceList::has_started()) {
    front_end::end();
    finish_timeline();
    print_summary();
    report_leaks();
  }
}

}  // namespace

// The front end starts first, so that libomp's fork handlers are older than ours. A fork then waits
// for our threads before it takes the locks of libomp, which those threads may need.
DeviceList::DeviceList() : platform_(library_folder() + "/gantry", with_loader_lock) {
  loader_locker = with_loader_lock;
  front_end::start();
  // Made now, so that no fork can come while another thread is making it.
  UserMemory::of(nullptr);
  call_in_forked_child(recover_from_fork);
  guard_exit();
  start_timeline();
  start_summary();
  start_ranges();
}

// A static variable would not do: its guard is a lock, which would be held across calls of the
// loader.
DeviceList& DeviceList::start() {
  with_loader_lock([] { instance_ = has_started() ? instance_.load() : new DeviceList; });
  return *instance_;
}

int DeviceList::add_all_devices() {
  const RuntimeEntry entry(RuntimeEntry::Kind::kLoading);
  platform_.add_all_devices();
  return publish_devices();
}

void DeviceList::add_devices_for_program(std::span<const Bytes> images, uint32_t features) {
  platform_.add_devices_for(images, features);
  publish_devices();
}

Status DeviceList::add_devices_for_module(std::span<const Bytes> images) {
  GANTRY_ASSIGN(const std::string built_for, name_architectures(images));
  if (!platform_.add_devices_for(images, 0)) {
    return error(GANTRY_ERROR_INVALID_IMAGE, "no device can run the image, which is for {}. {}",
                 built_for, describe_machine_and_cure(platform_, {{images.begin(), images.end()}}));
  }
  publish_devices();
  return {};
}

int DeviceList::publish_devices() {
  const int count = platform_.count();
  front_end::adopt_devices(count);
  // Another thread may have published more meanwhile.
  int published = count_;
  while (published < count && !count_.compare_exchange_weak(published, count)) {
  }
  return count_;
}

Result<std::string> name_architectures(std::span<const Bytes> images) {
  std::string names;
  for (const Bytes image : images) {
    GANTRY_ASSIGN(const ImageIdentity identity, identify_image(image));
    names += (names.empty() ? "" : ", ") + identity.architecture;
  }
  if (names.empty()) {
    return Status(GANTRY_ERROR_INVALID_IMAGE, "the bundle holds no image");
  }
  return names;
}

Result<bool> is_host_number(int64_t number, int count) {
  if (number >= -1 && number <= count) [[likely]] {
    return number == -1 || number == count;
  }
  const std::string devices =
      count == 0 ? "there are none" : fmt::format("the devices are 0 to {}", count - 1);
  return error(GANTRY_ERROR_INVALID_ARGUMENT, "invalid device number {}: {}, and the host is {}",
               number, devices, count);
}

}  // namespace gantry
