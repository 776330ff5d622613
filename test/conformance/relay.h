// Work whose result shows whether it ran in order.
#pragma once

#include "test/conformance/fixture.h"

namespace gantry::conformance {

constexpr uint32_t kHostWaits = GANTRY_WORK_HOST_WAITS;

// A number that moves between two cells on the device and one on the host, and gains digits on the
// way. It comes out right only if every step saw the one before.
class Relay {
 public:
  explicit Relay(Device& device)
      : kernel_(device.kernel("append_digit")),
        here_(device.on_device({1})),
        there_(device.on_device({0})),
        host_(device.pinned({0})) {}

  gantry_ticket append(gantry_queue* queue, uint32_t flags, uint64_t delay = 0) {
    expected_ = expected_ * 31 + ++digit_;
    return launch(queue, kernel_, {word(here_), digit_, delay}, flags);
  }

  gantry_ticket move_on_device(gantry_queue* queue, uint32_t flags) {
    std::swap(here_, there_);
    return copy(queue, GANTRY_DEVICE_TO_DEVICE, here_, there_, 8, flags);
  }

  gantry_ticket move_through_host(gantry_queue* queue, uint32_t flags) {
    std::swap(here_, there_);
    copy(queue, GANTRY_DEVICE_TO_HOST, host_, there_, 8);
    return copy(queue, GANTRY_HOST_TO_DEVICE, here_, host_, 8, flags);
  }

  gantry_ticket step(uint32_t choice, gantry_queue* queue, uint32_t flags) {
    switch (choice % kChoices) {
      case 0:
        return append(queue, flags, 200);
      case 1:
        return append(queue, flags);
      case 2:
        return move_on_device(queue, flags);
      case 3:
        return move_through_host(queue, flags);
      default:
        return mark(queue, flags);
    }
  }

  bool arrives(gantry_queue* queue) {
    await(queue, copy(queue, GANTRY_DEVICE_TO_HOST, host_, here_, 8, kHostWaits));
    return *host_ == expected_;
  }

  static constexpr uint32_t kChoices = 5;

 private:
  gantry_kernel* kernel_;
  uint64_t* here_;
  uint64_t* there_;
  uint64_t* host_;
  uint64_t expected_ = 1;
  uint64_t digit_ = 0;
};

}  // namespace gantry::conformance
