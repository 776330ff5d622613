// A device's memory of one kind, cached so that a steady state never calls the vendor.
//
// Memory comes from the plugin in slabs, out of which blocks are cut to size. Small blocks share
// one arena, and larger ones have an arena for each doubling of size, so that no block keeps a slab
// alive that was made for far larger ones. A slab with nothing in use is kept until the idle ones
// exceed the limit, or until an allocation would otherwise fail.
//
// Any thread may call anything here. A block is released only after all work that uses it is over.
#pragma once

#include <array>
#include <list>
#include <map>
#include <mutex>

#include "plugins-nextgen/common/memory/arena.h"
#include "plugins-nextgen/common/table/device_handle.h"

namespace gantry {

class Allocator;

struct Slab {
  Allocator* owner;
  uintptr_t base;
  size_t bytes;
  Arena* arena;  // null if it is not cached
  size_t used_bytes = 0;
  std::list<Slab>::iterator place;
};

class Allocator {
 public:
  static constexpr size_t kLargestSmall = 32 * kKiB;
  static constexpr size_t kLargestAlignment = 64 * kKiB;
  // Packs are padded to this. A smaller hole would fit almost nothing, and slow every search.
  static constexpr size_t kPackGranule = 16;

  struct Block {
    void* address = nullptr;
    size_t bytes = 0;
    Slab* slab = nullptr;

    uintptr_t begin() const { return as_address(address); }
    uintptr_t end() const { return begin() + bytes; }
    Block part(uintptr_t from, uintptr_t to) const { return {as_pointer(from), to - from, slab}; }
  };

  // `bytes` is not zero. `alignment` is a power of two, up to kLargestAlignment.
  struct Request {
    size_t bytes;
    size_t alignment;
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

  Result<Block> allocate(size_t bytes, size_t alignment);
  // For small things that lie side by side, and may be released one by one. `all` is at most
  // `largest_pack()`, unless it is `first`. Where the remains of earlier packs have left much
  // memory in holes, or the device is full, the block is only sure to serve for `first`.
  Result<Block> allocate_pack(Request all, Request first);
  size_t largest_pack() const;
  // Takes a block, or any part of one. A block with no slab is ignored.
  void release(Block block);
  // Gives every idle slab back to the plugin.
  void trim();
  // Of the device, idle slabs included. Where the plugin cannot ask, only our own slabs count as
  // used.
  uint64_t free_bytes() const;
  // What an address points into.
  Use use_of(const void* pointer) const;

 private:
  Arena* arena_for(size_t bytes);
  static bool is_mostly_holes(const Arena& arena);
  Block take(const Arena::Span& hole, Request request);
  size_t slab_bytes_for(const Arena* arena, Request request, size_t most) const;
  Result<Block> allocate_in_new_slab(Arena* arena, Request request);
  Result<Block> try_new_slab(Arena* arena, size_t slab_bytes, Request request);
  Result<Block> allocate_in_any_hole(Request request, const Status& cause);
  Status out_of_memory(size_t bytes, const Status& cause) const;
  void evict_down_to(size_t idle_bytes, std::unique_lock<std::mutex>& lock);
  void give_back(uintptr_t base);

  DeviceHandle& device_;
  const gantry_memory_kind kind_;
  const Limits limits_;

  mutable std::mutex mutex_;
  std::array<Arena, 42> arenas_;  // the first is for small blocks
  std::list<Slab> used_slabs_;
  std::list<Slab> idle_slabs_;  // from the one that has been idle longest
  std::map<uintptr_t, const Slab*> slabs_by_base_;
  size_t idle_bytes_ = 0;
};

// For a block that may be from any allocator.
inline void release_block(Allocator::Block block) {
  if (block.slab != nullptr) {
    block.slab->owner->release(block);
  }
}

// What a block for `bytes` has to spare, if they start `offset` bytes after an aligned address.
inline size_t padding_for(size_t bytes, size_t offset, size_t alignment) {
  return align_up((offset & (alignment - 1)) + bytes, alignment) - bytes;
}

// The greatest alignment up to `wanted` with which many such blocks could still fill a device. An
// array never gets less than that of its elements, which needs no padding.
size_t affordable_alignment(size_t bytes, size_t offset, size_t wanted);

}  // namespace gantry
