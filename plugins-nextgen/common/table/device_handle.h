// One device as its plugin's table shows it, and whether it still works.
//
// Any thread may call anything here. `open` or `adopt` comes before all that needs `get`; if
// several threads do so at once, the first to finish wins.
#pragma once

#include <atomic>
#include <chrono>
#include <functional>
#include <string>

#include "gantry/plugin.h"
#include "plugins-nextgen/common/output/output_service.h"
#include "plugins-nextgen/common/table/running_kernels.h"
#include "support/bytes.h"
#include "support/status.h"

namespace gantry {

class DeviceHandle {
 public:
  static constexpr std::chrono::seconds kLongestWaitInCallback{10};
  static constexpr std::string_view kWaitInCallback =
      "a callback, such as a HIP host function, waits for a device whose work may need the "
      "callback's own thread; order the two with tasks, as docs/interop.md shows";

  DeviceHandle(const gantry_plugin_table& table, uint32_t index, const gantry_device_info& info,
               int number)
      : table_(table), index_(index), number_(number), info_(info) {}
  DeviceHandle(const DeviceHandle&) = delete;
  ~DeviceHandle();

  Status open();
  // Opens it on the application's context instead.
  Status adopt(void* context);

  // For this layer only. Those above it use the functions that wrap the slots.
  const gantry_plugin_table& table() const { return table_; }
  const char* plugin_name() const { return table_.name; }
  gantry_device* get() const { return device_.load(std::memory_order_acquire); }
  uint32_t index() const { return index_; }
  int number() const { return number_; }
  const gantry_device_info& info() const { return info_; }
  bool has(uint32_t feature) const { return (info_.features & feature) != 0; }
  // Whether it has native events, which its queues can record and wait for.
  bool has_events() const { return table_.event_record != nullptr; }
  bool times_events() const { return table_.event_record_timed != nullptr; }
  bool has_native_handles() const { return table_.native_handle != nullptr; }
  // Whether the vendor's libraries have a current device for each thread. If so, `bind_thread`
  // makes it this one for the calling thread, unless that has one.
  bool binds_threads() const { return table_.device_bind_thread != nullptr; }
  void bind_thread() const { table_.device_bind_thread(get()); }
  // As the slot of that name.
  bool is_in_callback() const {
    return table_.is_in_callback != nullptr && table_.is_in_callback();
  }
  // As in "device 0 (NVIDIA H100)".
  std::string describe() const;
  uint32_t match(Bytes image) const;
  // As the slot of that name. GANTRY_ERROR_UNSUPPORTED if the vendor has no such thing.
  Result<void*> native_handle(gantry_native_kind kind, gantry_queue* queue = nullptr);
  // How much of its memory nothing in any process has taken. Empty if the plugin cannot ask.
  std::optional<uint64_t> available_bytes();
  bool can_identify_pointers() const { return table_.pointer_info != nullptr; }
  // What the vendor knows of an address. Empty if the plugin cannot ask.
  Result<std::optional<gantry_pointer_info>> pointer_info(const void* address);

  // Takes what a slot returned, and remembers it if it says that the device is lost.
  Status check(gantry_status returned) {
    return returned == nullptr ? Status() : remember_if_lost(Status(returned));
  }
  // The same for `call()`, which gives a Status or what a slot returned. If it runs out of memory,
  // the device's caches are released and it is made once more.
  template <class Call>
  Status check_or_retry(Call call) {
    Status outcome = Status(call());
    if (outcome.is(GANTRY_ERROR_OUT_OF_MEMORY)) [[unlikely]] {
      release_caches();
      outcome = Status(call());
    }
    return outcome.ok() ? Status() : remember_if_lost(std::move(outcome));
  }
  // The first reason is kept. A fault's is completed with the kernels that were running, and what
  // kernels have printed is written before any thread learns of it.
  void mark_lost(std::string_view reason);
  void mark_faulted(std::string_view reason);
  bool is_lost() const { return loss_.load(std::memory_order_acquire) != nullptr; }
  Status health() const {
    return is_lost() ? Status(GANTRY_ERROR_DEVICE_LOST, loss_.load()->reason) : Status();
  }
  // Of a lost device: the names of the kernels that may be to blame.
  const std::vector<std::string_view>& suspects() const { return loss_.load()->suspects; }

  RunningKernels& running_kernels() { return running_kernels_; }
  OutputService& output() { return output_; }
  // Every wait for the device calls the first between two polls, and the second once it is over.
  // The first says whether it found work. A lost device has none, and may be a forked parent's.
  bool poll_services() { return !is_lost() && output_.poll(); }
  void flush_services() {
    if (!is_lost()) {
      output_.flush();
    }
  }
  // Set before the device is opened.
  std::function<void()> release_caches = [] {};

 private:
  struct Loss {
    std::string reason;
    std::vector<std::string_view> suspects;
  };

  bool keep_if_first(gantry_device* opened);
  Status remember_if_lost(Status failure);
  void remember(Loss loss);

  const gantry_plugin_table& table_;
  const uint32_t index_;
  const int number_;
  const gantry_device_info info_;
  std::atomic<gantry_device*> device_ = nullptr;
  std::atomic<const Loss*> loss_ = nullptr;
  RunningKernels running_kernels_;
  OutputService output_;
};

}  // namespace gantry
