// The test wrapper shows another plugin at its least convenient, and stops a caller that breaks the
// contract of plugin.h. It keeps the other plugin's name. These variables steer it:
//
//   WRAPPER_PLUGIN  The path of the plugin to wrap.
//   WRAPPER_MODE    A comma list of:
//       delay       Work starts only when it is polled or waited for, the first try reports
//                   nothing, and only tickets with GANTRY_WORK_HOST_WAITS are reported.
//       staging     Copies accept pinned host memory alone.
//       no-peer     `peer_enable` refuses.
//       no-signal   The host cannot signal events, as with CUDA.
//       minimal     Every optional slot is null.
//       twice       Each device appears as two.
//       no-device-memory  There is no memory of that kind.
//   WRAPPER_FAIL    A comma list of SLOT:N, which fails the Nth call of that slot, or SLOT:N+,
//   which
//                   fails all later ones too. `mem_alloc` runs out of memory, and `queue_poll` and
//                   `queue_wait` lose the device.
//
// With GANTRY_SIM_CALL_SITES set, it lists call sites as the simulators do.
#pragma once

#include <atomic>
#include <map>
#include <string>
#include <vector>

#include "gantry/plugin.h"
#include "support/status.h"

namespace gantry::wrapper {

// Ends the process with a message.
[[noreturn]] void stop(std::string_view message);

template <class... Args>
void require(bool promise_kept, fmt::format_string<Args...> format, Args&&... arguments) {
  if (!promise_kept) {
    stop(fmt::format(format, std::forward<Args>(arguments)...));
  }
}

// Any thread may use it.
class Options {
 public:
  // Read from the environment on first use. A mistake there ends the process.
  static Options& get();

  // Counts a call of `slot`, and fails if WRAPPER_FAIL names it.
  Status inject(std::string_view slot);

  const gantry_plugin_table* inner = nullptr;
  bool delay = false;
  bool staging = false;
  bool no_peer = false;
  bool no_signal = false;
  bool minimal = false;
  bool twice = false;
  bool no_device_memory = false;

 private:
  struct Failure {
    std::string slot;
    uint64_t first_call = 0;
    bool repeats = false;
  };

  Options();
  void add_mode(std::string_view mode);
  void add_failure(std::string_view text);

  std::vector<Failure> failures_;
  std::map<std::string_view, std::atomic<uint64_t>> calls_;  // by slot
};

inline const gantry_plugin_table& inner() {
  return *Options::get().inner;
}

}  // namespace gantry::wrapper
