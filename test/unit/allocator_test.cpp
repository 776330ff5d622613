#include "plugins-nextgen/common/allocator.h"

#include <gmock/gmock.h>

#include <random>

namespace gantry {
namespace {

// A device of 64 MiB whose addresses are never touched, and never reused.
struct FakeMemory {
  static constexpr size_t kCapacity = 64 * kMiB;
  std::map<uintptr_t, size_t> live;
  size_t used = 0;
  uintptr_t next = kGiB;
  int calls = 0;
};

FakeMemory* fake = nullptr;

constexpr gantry_plugin_table kTable = {
    .mem_alloc = [](gantry_device*, gantry_memory_kind, size_t bytes, size_t alignment,
                    void** address) -> gantry_status {
      ++fake->calls;
      if (bytes > FakeMemory::kCapacity - fake->used) {
        return Status(GANTRY_ERROR_OUT_OF_MEMORY, "full").release();
      }
      // Aligned as asked, and no better.
      const uintptr_t base = align_up(fake->next, 2 * alignment) + alignment;
      fake->next = base + bytes;
      fake->used += fake->live[base] = bytes;
      *address = as_pointer(base);
      return nullptr;
    },
    .mem_free = [](gantry_device*, gantry_memory_kind, void* address) -> gantry_status {
      fake->used -= fake->live.at(as_address(address));
      fake->live.erase(as_address(address));
      return nullptr;
    },
};

class AllocatorTest : public testing::Test {
 protected:
  AllocatorTest() { fake = &memory; }
  Allocator make(size_t largest_cached, size_t idle_bytes) {
    return {device, GANTRY_MEMORY_DEVICE, {largest_cached, idle_bytes}};
  }

  FakeMemory memory;
  DeviceHandle device{kTable, 0, {}, 0};
};

TEST_F(AllocatorTest, BlocksAreAlignedDisjointAndWithinTheCacheLimitOnceFreed) {
  std::mt19937 random(1);
  Allocator allocator = make(256 * kKiB, 2 * kMiB);
  std::map<uintptr_t, std::pair<size_t, Allocator::Block>> blocks;
  for (int step = 0; step < 20000; ++step) {
    if (blocks.size() > random() % 400) {
      auto victim = std::next(blocks.begin(), static_cast<long>(random() % blocks.size()));
      allocator.release(victim->second.second);
      ASSERT_NE(allocator.use_of(as_pointer(victim->first)), Allocator::Use::kInUse);
      blocks.erase(victim);
      continue;
    }
    const size_t bytes = 1 + random() % (size_t{1} << (random() % 20));
    const size_t alignment = size_t{1} << (random() % 13);
    const Allocator::Block block = *allocator.allocate(bytes, alignment);
    const uintptr_t begin = as_address(block.address);
    ASSERT_EQ(begin % alignment, 0);
    auto slab = std::prev(memory.live.upper_bound(begin));
    ASSERT_LE(begin + bytes, slab->first + slab->second);
    auto next = blocks.lower_bound(begin);
    ASSERT_TRUE(next == blocks.end() || next->first >= begin + bytes);
    ASSERT_TRUE(next == blocks.begin() ||
                std::prev(next)->first + std::prev(next)->second.first <= begin);
    blocks[begin] = {bytes, block};
  }
  for (const auto& [begin, entry] : blocks) {
    allocator.release(entry.second);
  }
  EXPECT_LE(memory.used, 2 * kMiB);
  allocator.trim();
  EXPECT_EQ(memory.used, 0);
}

TEST_F(AllocatorTest, OnlySizesUpToTheThresholdAreCached) {
  Allocator allocator = make(kMiB, kGiB);
  for (int i = 0; i < 10; ++i) {
    allocator.release(*allocator.allocate(kMiB, 8));
  }
  EXPECT_EQ(memory.calls, 1);
  for (int i = 0; i < 10; ++i) {
    allocator.release(*allocator.allocate(kMiB + 1, 8));
  }
  EXPECT_EQ(memory.calls, 11);
  EXPECT_EQ(memory.used, kMiB);
}

TEST_F(AllocatorTest, TheCacheAndTheRoundingGiveWayBeforeAnAllocationFails) {
  Allocator allocator = make(kGiB, kGiB);
  allocator.release(*allocator.allocate(40 * kMiB, 8));
  ASSERT_TRUE(allocator.allocate(4 * kMiB, 8).ok());
  // Its size class, 64 MiB, would not fit.
  ASSERT_TRUE(allocator.allocate(59 * kMiB, 8).ok());
  EXPECT_THAT(std::string(allocator.allocate(2 * kMiB, 8).status().message()),
              testing::HasSubstr("out of memory: cannot allocate 2 MiB"));
}

}  // namespace
}  // namespace gantry
