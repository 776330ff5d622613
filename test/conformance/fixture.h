// What every conformance test starts with: an open device, a queue, and helpers that throw when the
// plugin fails. The fixture owns all that its helpers make, and releases it in a legal order.
//
// A test that is skipped says why, in one of two ways. CANNOT is for what a plugin declares that it
// does not offer, or what its kind of device rules out. `not_yet` is for a promise that a plugin
// should keep and does not: the test still runs, and fails once it would pass.
#pragma once

#include <gtest/gtest-spi.h>
#include <gtest/gtest.h>

#include <memory>
#include <string>
#include <vector>

#include "gantry/plugin.h"
#include "support/bytes.h"
#include "support/status.h"

#define CANNOT(reason) GTEST_SKIP() << "cannot: " << (reason)

// NOLINTBEGIN(bugprone-macro-parentheses): `slot` is a member's name.
#define NEEDS_SLOT(slot)                \
  if (plugin.slot == nullptr) {         \
    CANNOT("the plugin has no " #slot); \
  }
// NOLINTEND(bugprone-macro-parentheses)

#define NEEDS_GRIDS(reason)               \
  if (!runs_grids()) {                    \
    CANNOT("on the CPU device, " reason); \
  }

namespace gantry::conformance {

using Words = std::vector<uint64_t>;

// Chosen by `main`.
struct Subject {
  const gantry_plugin_table* plugin = nullptr;
  std::string image;
  uint32_t device_count = 0;
  uint32_t device_index = 0;
};
Subject& subject();

// Throws the failure's message.
void check(gantry_status status);
// Zero for success. A failure must have a message.
int code_of(gantry_status status);
// `count` different words.
Words pattern(size_t count, uint64_t seed);

struct Shape {
  uint32_t blocks[3] = {1, 1, 1};
  uint32_t threads[3] = {1, 1, 1};
  uint32_t dynamic_shared_bytes = 0;
};

// A device of the plugin. One thread at a time may make things with it.
class Device {
 public:
  explicit Device(uint32_t index);
  Device(const Device&) = delete;
  ~Device();

  gantry_device* handle() const { return handle_; }
  gantry_queue* queue() const { return queues_.front(); }
  gantry_queue* new_queue(uint32_t flags = 0);
  uint64_t* allocate(gantry_memory_kind kind, size_t words);
  uint64_t* pinned(const Words& contents);

  gantry_module* new_module();
  gantry_module* module() { return modules_.empty() ? new_module() : modules_.front(); }
  gantry_kernel* kernel(const char* name, gantry_module* in = nullptr);
  uint64_t* global(const char* name, gantry_module* in = nullptr);

  // These wait for the default queue.
  uint64_t* on_device(const Words& contents);
  void write(uint64_t* address, const Words& contents);
  Words read(const uint64_t* address, size_t words);

 private:
  gantry_device* handle_ = nullptr;
  std::vector<gantry_queue*> queues_;
  std::vector<gantry_module*> modules_;
  std::vector<std::pair<gantry_memory_kind, void*>> memory_;
};

inline uint64_t word(const void* pointer) {
  return as_address(pointer);
}

gantry_ticket launch(gantry_queue* queue, gantry_kernel* kernel, Words arguments,
                     uint32_t flags = 0, const Shape& shape = {});
gantry_ticket copy(gantry_queue* queue, gantry_direction direction, void* to, const void* from,
                   size_t bytes, uint32_t flags = 0);
gantry_ticket mark(gantry_queue* queue, uint32_t flags = GANTRY_WORK_HOST_WAITS);
// Polls, and throws if the ticket takes a minute.
void await(gantry_queue* queue, gantry_ticket ticket);
void finish(gantry_queue* queue);

class Conformance : public testing::Test {
 protected:
  Conformance();
  void TearDown() override;
  void not_yet(std::string_view plugin_name, std::string reason);
  // Another card if there is one that runs the image, or else this one opened again.
  static uint32_t other_index();
  bool runs_grids() const {
    return info.type != GANTRY_DEVICE_CPU || (info.features & GANTRY_FEATURE_RUNS_GRIDS) != 0;
  }

  const gantry_plugin_table& plugin = *subject().plugin;
  const std::string& image = subject().image;
  gantry_device_info info{};
  Device device{subject().device_index};
  gantry_queue* const queue = device.queue();

 private:
  std::string excuse_;
  testing::TestPartResultArray excused_;
  std::unique_ptr<testing::ScopedFakeTestPartResultReporter> interceptor_;
};

}  // namespace gantry::conformance
