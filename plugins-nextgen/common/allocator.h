// A device's memory of one kind, cached so that a steady state never calls the vendor.
//
// Sizes are rounded up to classes. Memory comes from the plugin in slabs: many blocks to a slab for
// small classes, and one for large ones. A slab with no block in use is kept until the idle ones
// exceed the limit, or until an allocation would otherwise fail.
//
// Any thread may call anything here. A block is released only after all work that uses it is over.
#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "plugins-nextgen/common/device_handle.h"

namespace gantry {

class Allocator {
  struct Slab;

 public:
  struct Block {
    void* address = nullptr;
    Slab* slab = nullptr;
  };

  struct Limits {
    size_t largest_cached;  // anything larger goes straight to the plugin and back
    size_t idle_bytes;
    uint32_t blocks_per_slab = 0;  // 0 leaves it to the size of the blocks

    static Limits from_settings(const gantry_pool_tuning& plugin = {});
  };

  enum class Use { kForeign, kFree, kInUse };

  Allocator(DeviceHandle& device, gantry_memory_kind kind, Limits limits);
  ~Allocator();

  // `bytes` is not zero. `alignment` is a power of two, up to GANTRY_MAX_ALIGNMENT.
  Result<Block> allocate(size_t bytes, size_t alignment);
  // A block with no slab is ignored.
  void release(Block block);
  // Gives every idle slab back to the plugin.
  void trim();
  // What an address points into. Meant for checking a user's pointer, so not quick.
  Use use_of(const void* address) const;

 private:
  static constexpr size_t kUncached = SIZE_MAX;

  struct Slab {
    uintptr_t base;
    size_t block_bytes;
    size_t size_class;  // or kUncached
    uint32_t capacity;
    uint32_t carved = 0;  // blocks from here on have never been handed out
    std::vector<uint16_t> freed;
    uint64_t idle_since = 0;

    size_t bytes() const { return block_bytes * capacity; }
    size_t in_use() const { return carved - freed.size(); }
  };

  Result<Block> allocate_in_new_slab(Slab shape, size_t alignment);
  Block take_block(Slab& slab);
  Status out_of_memory(size_t bytes, const Status& cause) const;
  void evict_down_to(size_t idle_bytes, std::unique_lock<std::mutex>& lock);
  void give_back(uintptr_t base);

  DeviceHandle& device_;
  const gantry_memory_kind kind_;
  const Limits limits_;

  mutable std::mutex mutex_;
  std::map<uintptr_t, Slab> slabs_;
  std::vector<std::vector<Slab*>> with_room_;  // by size class
  size_t idle_bytes_ = 0;
  uint64_t clock_ = 0;
};

}  // namespace gantry
