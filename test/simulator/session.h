// A small, correct user of HSA, which the tests bend one rule at a time.
#pragma once

#include <hsa/hsa.h>
#include <hsa/hsa_ext_amd.h>

#include <cstdint>
#include <string>
#include <vector>

namespace gantry::sim::test {

// Aborts unless `status` is success. Most callers run inside a death test, where a failed
// expectation would go unseen.
void must(hsa_status_t status);
void must_hold(bool condition);

struct Header {
  bool barrier = true;
  hsa_fence_scope_t acquire = HSA_FENCE_SCOPE_SYSTEM;
  hsa_fence_scope_t release = HSA_FENCE_SCOPE_SYSTEM;

  uint16_t bits(hsa_packet_type_t type) const;
};

struct Arguments {
  void* to = nullptr;
  void* from = nullptr;
  uint64_t value = 0;
};

constexpr size_t kBufferBytes = 64 * sizeof(uint32_t);

// Starts the runtime, and loads the test kernels on the first GPU.
class Session {
 public:
  explicit Session(const std::string& image_name = "gfx90a-O2");
  ~Session() { hsa_shut_down(); }

  hsa_amd_memory_pool_t pool(hsa_agent_t agent, uint32_t flags) const;
  uint32_t* allocate(hsa_agent_t owner, uint32_t flags, size_t size = kBufferBytes) const;
  uint32_t* device_buffer(size_t size = kBufferBytes) const;
  // Fine-grained, zeroed, and granted to every GPU.
  uint32_t* host_buffer(size_t size = kBufferBytes) const;
  hsa_queue_t* new_queue(hsa_queue_type32_t type = HSA_QUEUE_TYPE_MULTI);
  static hsa_signal_t new_signal(hsa_signal_value_t value = 1);
  static void wait(hsa_signal_t signal);

  // For one group of 64, with a completion signal of its own.
  hsa_kernel_dispatch_packet_t dispatch(const std::string& kernel, const Arguments& arguments,
                                        Header header = {}) const;
  static hsa_barrier_and_packet_t barrier(hsa_signal_t dependency, Header header = {});
  // Writes a packet at `index`, header last.
  static void publish(hsa_queue_t* target, uint64_t index, const void* packet);
  // Reserves, publishes and rings. Returns the packet's completion signal.
  template <class Packet>
  hsa_signal_t submit(const Packet& packet, hsa_queue_t* target = nullptr) const {
    submit_bytes(&packet, target != nullptr ? target : queue);
    return packet.completion_signal;
  }
  void run(const std::string& kernel, const Arguments& arguments) const {
    wait(submit(dispatch(kernel, arguments)));
  }
  // Holds the queue until the returned signal is set to 0.
  hsa_signal_t block_queue() const;

  // On the first GPU's engines. Returns the completion signal.
  hsa_signal_t copy(void* to, const void* from, const std::vector<hsa_signal_t>& after = {},
                    size_t size = kBufferBytes) const;

  std::string image;
  hsa_agent_t cpu{};
  std::vector<hsa_agent_t> gpus;
  hsa_code_object_reader_t reader{};
  hsa_executable_t executable{};
  hsa_queue_t* queue = nullptr;
  hsa_signal_t queue_error{};  // is set to minus the status that a queue reports

 private:
  static void submit_bytes(const void* packet, hsa_queue_t* target);
};

std::string read_image(const std::string& name);

// Sets one of the simulator's options, for a process that has not called it yet.
void set_option(const std::string& name, const std::string& value);

}  // namespace gantry::sim::test
