// Finds plugins and starts them. A started plugin stays for the life of the process.
//
// Calls of `start` never overlap. Any thread may call the rest, but what tells of the plugin's
// table and devices only once it has started.
#pragma once

#include <atomic>
#include <string>
#include <vector>

#include "gantry/plugin.h"
#include "support/images/image_format.h"
#include "support/status.h"

namespace gantry {

class Plugin {
 public:
  // The plugins that GANTRY_PLUGINS asks for, or else all of ours, in order and not yet started.
  static std::vector<Plugin> select(const std::string& directory);

  const std::string& name() const { return name_; }
  bool is_installed() const;
  // Whether it should get devices only when no other plugin has any.
  bool is_last_resort() const { return last_resort_; }
  // Answered without starting it, which for a vendor's library takes milliseconds.
  bool may_run(ImageFormat format) const;

  // Does nothing after the first call. A plugin that cannot start has no devices.
  void start();
  bool has_started() { return std::atomic_ref(started_).load(std::memory_order_acquire); }
  // In the child of a fork: it has no devices from now on, and is never called.
  void abandon(const Status& reason);
  // Why it could not start.
  const Status& failure() const { return failure_; }
  const gantry_plugin_table& table() const { return *table_; }
  const std::vector<gantry_device_info>& devices() const { return devices_; }

 private:
  Plugin(std::string name, std::string path, std::vector<ImageFormat> formats);
  Status load();
  void load_and_report();

  std::string name_;
  std::string path_;
  std::vector<ImageFormat> formats_;  // empty for a plugin that is not ours
  bool last_resort_ = false;
  bool requested_ = false;
  bool started_ = false;
  Status failure_;
  const gantry_plugin_table* table_ = nullptr;
  std::vector<gantry_device_info> devices_;
};

}  // namespace gantry
