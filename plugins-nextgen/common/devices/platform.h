// Which devices the process has, and their numbers.
//
// A device gets a number when an image arrives that it can run, and keeps it. A card that several
// plugins reach gets one number, through the first that can run an image. Any thread may call
// anything here; `count` and `device` take no lock. It is never destroyed in a user's process.
#pragma once

#include <array>
#include <mutex>
#include <span>

#include "plugins-nextgen/common/devices/device.h"
#include "plugins-nextgen/common/table/plugin_loader.h"

namespace gantry {

// Whether GANTRY_DEVICE_TYPE lets such a device have a number.
bool is_chosen_type(gantry_device_type type);
// Whether it lets any device but a CPU.
bool are_cards_chosen();

// Why the child of a fork cannot use something.
Status left_to_parent();

class Platform {
 public:
  static constexpr int kMaxDevices = 256;

  // A plugin is started once, and calls the loader. So what keeps two threads from starting it is
  // `exclusively`, and no lock of ours. A tool with one thread needs none.
  using Exclusively = void (*)(const std::function<void()>& work);
  explicit Platform(const std::string& plugin_directory, Exclusively exclusively = nullptr);

  // Numbers the devices that have all of `features` and can run one of `images`, and says whether
  // there are any. Starts only the plugins that might.
  bool add_devices_for(std::span<const Bytes> images, uint32_t features);
  // The same for a program that has brought no image.
  void add_all_devices();

  int count() const { return count_.load(std::memory_order_acquire); }
  Device& device(int number) const { return *devices_[number]; }
  std::optional<int> find_number(const Plugin& plugin, uint32_t index) const;
  // The same card, if it has its number through another plugin. Otherwise null.
  const DeviceHandle* find_through_other_plugin(const Plugin& plugin, uint32_t index) const;
  std::optional<int> first_device_for(Bytes image) const;

  // Starts every plugin, or those that `may_start` allows, so that `visit` sees the devices that
  // have no number too.
  template <class Visit>
  void survey(Visit visit, bool (*may_start)(const Plugin&) = nullptr) {
    for (Plugin& plugin : plugins_) {
      if (plugin.has_started() || may_start == nullptr || may_start(plugin)) {
        start(plugin);
        visit(std::as_const(plugin));
      }
    }
  }

  // In the child of a fork, where the vendors' threads and queues are gone. If another thread was
  // in the middle of a call, nothing at all can be trusted.
  void abandon_after_fork(bool mid_call);

 private:
  template <class WantsPlugin, class WantsDevice>
  bool add_devices(WantsPlugin wants_plugin, WantsDevice wants_device);
  void start(Plugin& plugin);
  bool give_number(const Plugin& plugin, uint32_t index);

  const Exclusively exclusively_;
  std::mutex mutex_;  // held while a plugin's devices are numbered
  std::vector<Plugin> plugins_;
  std::array<std::unique_ptr<Device>, kMaxDevices> devices_;
  std::atomic<int> count_ = 0;
};

}  // namespace gantry
