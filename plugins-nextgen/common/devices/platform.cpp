#include "plugins-nextgen/common/devices/platform.h"

#include <algorithm>

#include "support/log.h"
#include "support/settings.h"

namespace gantry {
namespace {

// The values of GANTRY_DEVICE_TYPE are the types, in their order, and then this.
constexpr uint64_t kAllTypes = GANTRY_DEVICE_ACCELERATOR + 1;

// A simulator's made-up address may be that of another vendor's real card. A CPU is no card, and
// may be any number of devices.
bool is_same_card(const gantry_device_info& one, const gantry_device_info& other) {
  auto agree = [](std::string_view first, std::string_view second) {
    return !first.empty() && first == second;
  };
  return one.type != GANTRY_DEVICE_CPU &&
         (agree(one.uuid, other.uuid) ||
          (agree(one.pci_address, other.pci_address) && one.vendor_id == other.vendor_id));
}

}  // namespace

bool is_chosen_type(gantry_device_type type) {
  const uint64_t chosen = settings().number(Setting::kDeviceType);
  return !settings().is_set(Setting::kDeviceType) || chosen == kAllTypes || chosen == type;
}

bool are_cards_chosen() {
  return !settings().is_set(Setting::kDeviceType) ||
         settings().number(Setting::kDeviceType) != GANTRY_DEVICE_CPU;
}

Platform::Platform(const std::string& plugin_directory, Exclusively exclusively)
    : exclusively_(exclusively), plugins_(Plugin::select(plugin_directory)) {}

void Platform::start(Plugin& plugin) {
  if (exclusively_ == nullptr) {
    plugin.start();
  } else if (!plugin.has_started()) {
    exclusively_([&] { plugin.start(); });
  }
}

template <class WantsPlugin, class WantsDevice>
bool Platform::add_devices(WantsPlugin wants_plugin, WantsDevice wants_device) {
  bool found = false;
  auto add = [&](Plugin& plugin, bool cards, bool cpus) {
    cards &= are_cards_chosen() && plugin.may_have_cards();
    cpus &= is_chosen_type(GANTRY_DEVICE_CPU) && plugin.may_have_cpus();
    // Starting a vendor's library takes milliseconds.
    if (!(cards || cpus) || !wants_plugin(plugin)) {
      return;
    }
    start(plugin);
    std::scoped_lock lock(mutex_);
    for (uint32_t index = 0; index < plugin.devices().size(); ++index) {
      const gantry_device_type type = plugin.devices()[index].type;
      if ((type == GANTRY_DEVICE_CPU ? cpus : cards) && is_chosen_type(type) &&
          wants_device(plugin, index)) {
        found |= give_number(plugin, index);
      }
    }
  };
  for (Plugin& plugin : plugins_) {
    add(plugin, true, plugin.is_requested());
  }
  // Unasked, a CPU is a last resort.
  for (Plugin& plugin : plugins_) {
    if (!plugin.is_requested() && (!found || settings().is_set(Setting::kDeviceType))) {
      add(plugin, false, true);
    }
  }
  return found;
}

bool Platform::add_devices_for(std::span<const Bytes> images, uint32_t features) {
  auto wants_plugin = [&](const Plugin& plugin) {
    return std::ranges::any_of(images, [&](Bytes image) {
      Result<ImageIdentity> identity = identify_image(image);
      return identity.ok() && plugin.may_run(identity->format);
    });
  };
  auto wants_device = [&](const Plugin& plugin, uint32_t index) {
    return (plugin.devices()[index].features & features) == features &&
           std::ranges::any_of(images, [&](Bytes image) {
             return plugin.table().image_match(index, image.data(), image.size()) > 0;
           });
  };
  return add_devices(wants_plugin, wants_device);
}

void Platform::add_all_devices() {
  add_devices([](const Plugin&) { return true; }, [](const Plugin&, uint32_t) { return true; });
}

std::optional<int> Platform::find_number(const Plugin& plugin, uint32_t index) const {
  for (int number = 0; number < count(); ++number) {
    const DeviceHandle& handle = device(number).handle();
    if (&handle.table() == &plugin.table() && handle.index() == index) {
      return number;
    }
  }
  return std::nullopt;
}

// The tiles and partitions of a card share its address, but one plugin lists them all.
const DeviceHandle* Platform::find_through_other_plugin(const Plugin& plugin,
                                                        uint32_t index) const {
  for (int number = 0; number < count(); ++number) {
    const DeviceHandle& handle = device(number).handle();
    if (&handle.table() != &plugin.table() &&
        is_same_card(handle.info(), plugin.devices()[index])) {
      return &handle;
    }
  }
  return nullptr;
}

std::optional<int> Platform::first_device_for(Bytes image) const {
  for (int number = 0; number < count(); ++number) {
    if (device(number).handle().match(image) > 0) {
      return number;
    }
  }
  return std::nullopt;
}

// False if the card belongs to another plugin.
bool Platform::give_number(const Plugin& plugin, uint32_t index) {
  if (find_number(plugin, index)) {
    return true;
  }
  if (const DeviceHandle* other = find_through_other_plugin(plugin, index)) {
    log(GANTRY_LOG_INFO, "plugin {} reaches {} too, and is not used for it", plugin.table().name,
        other->describe());
    return false;
  }
  const int number = count();
  if (number == kMaxDevices) {
    log(GANTRY_LOG_WARN, "only the first {} devices are used", kMaxDevices);
    return true;
  }
  const gantry_device_info& info = plugin.devices()[index];
  devices_[number] = std::make_unique<Device>(plugin.table(), index, info, number);
  count_.store(number + 1, std::memory_order_release);
  log(GANTRY_LOG_INFO, "device {} is {} ({}), of plugin {}", number, info.name, info.architecture,
      plugin.table().name);
  return true;
}

// A vendor's driver does not survive the fork even if no device was opened.
void Platform::abandon_after_fork(bool mid_call) {
  auto has_driver = [](const gantry_device_info& info) {
    return (info.features & GANTRY_FEATURE_RUNS_GRIDS) != 0;
  };
  const Status reason = left_to_parent();
  std::construct_at(&mutex_);
  for (Plugin& plugin : plugins_) {
    if (mid_call || std::ranges::any_of(plugin.devices(), has_driver)) {
      plugin.abandon(reason);
    }
  }
  for (int number = 0; number < count(); ++number) {
    DeviceHandle& handle = device(number).handle();
    if (mid_call || has_driver(handle.info()) || handle.get() != nullptr) {
      handle.mark_lost(reason.message());
    }
  }
}

Status left_to_parent() {
  return {GANTRY_ERROR_DEVICE_LOST,
          "it belongs to the parent of this forked process; offload only in the parent, or call "
          "exec in the child"};
}

}  // namespace gantry
