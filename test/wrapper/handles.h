// What the table's opaque handles stand for in the wrapper.
#pragma once

#include "test/wrapper/ledger.h"
#include "test/wrapper/queue.h"

struct gantry_device : gantry::wrapper::Device {
  using Device::Device;
};

struct gantry_kernel {
  gantry_kernel* inner;
  gantry_module* module;
  uint32_t max_threads_per_block;
};

struct gantry_module {
  gantry_kernel* wrap(gantry_kernel* inner_kernel, uint32_t max_threads_per_block) {
    std::scoped_lock lock(mutex);
    gantry_kernel kernel{inner_kernel, this, max_threads_per_block};
    return &kernels.try_emplace(inner_kernel, kernel).first->second;
  }

  gantry_module* inner;
  gantry_device* device;
  gantry::wrapper::Uses uses;
  std::mutex mutex;
  std::map<gantry_kernel*, gantry_kernel> kernels;
};

struct gantry_queue {
  std::unique_ptr<gantry::wrapper::Queue> queue;
};

struct gantry_event {
  gantry_event* inner;
  gantry::wrapper::Device& device;
  gantry::wrapper::Use recorded{};  // empty unless it was
  bool is_imported = false;
  std::atomic<bool> awaits_host = false;
  gantry::wrapper::Uses waits;
};
