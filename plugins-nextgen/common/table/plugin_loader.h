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
  // Of its devices. A card is any device but a CPU.
  enum class Kinds { kCards, kCpus, kBoth };

  // The plugins that GANTRY_PLUGINS asks for, or else all of ours, in order and not yet started.
  static std::vector<Plugin> select(const std::string& directory);

  const std::string& name() const { return name_; }
  bool is_installed() const;
  // Whether GANTRY_PLUGINS names it.
  bool is_requested() const { return requested_; }
  // These are answered without starting it, which for a vendor's library takes milliseconds.
  bool may_run(ImageFormat format) const;
  bool may_have_cpus() const { return kinds_ != Kinds::kCards; }
  bool may_have_cards() const { return kinds_ != Kinds::kCpus; }

  // Does nothing after the first call. A plugin that cannot start has no devices.
  void start();
  bool has_started() { return std::atomic_ref(started_).load(std::memory_order_acquire); }
  // In the child of a fork: it has no devices from now on, and is never called.
  void abandon(const Status& reason);
  // Why it could not start.
  const Status& failure() const { return failure_; }
  const gantry_plugin_table& table() const { return *table_; }
  const std::vector<gantry_device_info>& devices() const { return devices_; }
  // The devices that it found and does not offer, each with the reason.
  const std::vector<std::string>& left_out() const { return left_out_; }

 private:
  Plugin(std::string name, std::string path, std::vector<ImageFormat> formats, Kinds kinds);
  Status load();
  void load_and_report();

  std::string name_;
  std::string path_;
  std::vector<ImageFormat> formats_;  // empty for a plugin that is not ours
  Kinds kinds_;
  bool requested_ = false;
  bool started_ = false;
  Status failure_;
  const gantry_plugin_table* table_ = nullptr;
  std::vector<gantry_device_info> devices_;
  std::vector<std::string> left_out_;
};

}  // namespace gantry
