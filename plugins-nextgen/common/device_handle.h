// One device as its plugin's table shows it, and whether it still works.
//
// `open` and `adopt` run alone, before anything that needs `get`. Any thread may call the rest.
#pragma once

#include <atomic>
#include <string>

#include "gantry/plugin.h"
#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

class DeviceHandle {
 public:
  DeviceHandle(const gantry_plugin_table& table, uint32_t index, const gantry_device_info& info,
               int number)
      : table_(table), index_(index), number_(number), info_(info) {}
  DeviceHandle(const DeviceHandle&) = delete;
  ~DeviceHandle();

  Status open();
  // Opens it on the application's context instead.
  Status adopt(void* context);

  const gantry_plugin_table& table() const { return table_; }
  gantry_device* get() const { return device_; }
  uint32_t index() const { return index_; }
  int number() const { return number_; }
  const gantry_device_info& info() const { return info_; }
  bool has(uint32_t feature) const { return (info_.features & feature) != 0; }
  // As in "device 0 (NVIDIA H100)".
  std::string describe() const;
  uint32_t match(Bytes image) const;
  // As the slot of that name. GANTRY_ERROR_UNSUPPORTED if the vendor has no such thing.
  Result<void*> native_handle(gantry_native_kind kind, gantry_queue* queue = nullptr);

  // Takes what a slot returned, and remembers it if it says that the device is lost.
  Status check(gantry_status returned) {
    return returned == nullptr ? Status() : remember_if_lost(Status(returned));
  }
  // The first reason is kept.
  void mark_lost(std::string_view reason);
  bool is_lost() const { return loss_.load(std::memory_order_acquire) != nullptr; }
  Status health() const { return is_lost() ? Status(GANTRY_ERROR_DEVICE_LOST, *loss_) : Status(); }

 private:
  Status remember_if_lost(Status failure);

  const gantry_plugin_table& table_;
  const uint32_t index_;
  const int number_;
  const gantry_device_info info_;
  gantry_device* device_ = nullptr;
  std::atomic<const std::string*> loss_ = nullptr;
};

}  // namespace gantry
