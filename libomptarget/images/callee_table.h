// The `indirect` functions of the images that are loaded on one device, for the CPU device's
// kernels, which can call into any image.
//
// Any thread may call anything here. A look-up takes no lock.
#pragma once

#include <atomic>
#include <deque>
#include <mutex>

#include "compiler/client/image_symbols.h"

namespace gantry {

class CalleeTable {
 public:
  void add(const void* image, uintptr_t host, uintptr_t device);
  void remove(const void* image);

  // It leaves any other address as it is.
  compiler::Resolver resolver() const { return {resolve, this}; }

 private:
  // A kernel may be reading any row, so a row is used again and never freed.
  struct Row {
    std::atomic<uintptr_t> host = 0;  // zero while it is free
    std::atomic<uintptr_t> device = 0;
    const void* image = nullptr;
    const Row* next = nullptr;
  };

  static const void* resolve(const void* table, const void* function);

  std::mutex mutex_;  // for writers
  std::deque<Row> rows_;
  std::atomic<const Row*> newest_ = nullptr;
};

}  // namespace gantry
