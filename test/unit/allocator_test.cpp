#include "plugins-nextgen/common/memory/allocator.h"

#include <gmock/gmock.h>

#include <bit>
#include <random>

namespace gantry {
namespace {

using Block = Allocator::Block;
using Use = Allocator::Use;

constexpr size_t kPage = 2 * kMiB;

// A device whose addresses are never touched, and never reused. Like NVIDIA's driver, it takes
// whole pages of 2 MiB, and packs only smaller allocations into one.
struct FakeMemory {
  size_t capacity = 64 * kGiB;
  std::map<uintptr_t, size_t> live;
  size_t used = 0;
  uintptr_t next = kGiB;
  int allocations = 0;
  int frees = 0;

  static size_t cost_of(size_t bytes) {
    return bytes < kPage ? kPage / (kPage / bytes) : align_up(bytes, kPage);
  }
};

FakeMemory* fake = nullptr;

constexpr gantry_plugin_table kTable = {
    .mem_alloc = [](gantry_device*, gantry_memory_kind, size_t bytes, size_t alignment,
                    void** address) -> gantry_status {
      ++fake->allocations;
      EXPECT_LE(alignment, GANTRY_MAX_ALIGNMENT);
      if (bytes > fake->capacity || FakeMemory::cost_of(bytes) > fake->capacity - fake->used) {
        return Status(GANTRY_ERROR_OUT_OF_MEMORY, "full").release();
      }
      // Some touch the last one, and the others are aligned as asked and no better.
      const uintptr_t base = fake->allocations % 2 == 0
                                 ? align_up(fake->next, alignment)
                                 : align_up(fake->next, 2 * alignment) + alignment;
      fake->next = base + bytes;
      fake->live[base] = bytes;
      fake->used += FakeMemory::cost_of(bytes);
      *address = as_pointer(base);
      return nullptr;
    },
    .mem_free = [](gantry_device*, gantry_memory_kind, void* address) -> gantry_status {
      ++fake->frees;
      fake->used -= FakeMemory::cost_of(fake->live.at(as_address(address)));
      fake->live.erase(as_address(address));
      return nullptr;
    },
};

// The model: which ranges are in use.
class BlocksInUse {
 public:
  size_t count() const { return blocks_.size(); }

  void add(Block block, Allocator::Request request) {
    ASSERT_EQ(block.begin() % request.alignment, 0);
    ASSERT_GE(block.bytes, request.bytes);
    const auto slab = std::prev(fake->live.upper_bound(block.begin()));
    ASSERT_LE(block.end(), slab->first + slab->second);
    const auto next = blocks_.lower_bound(block.begin());
    ASSERT_TRUE(next == blocks_.end() || next->first >= block.end());
    ASSERT_TRUE(next == blocks_.begin() || std::prev(next)->second.end() <= block.begin());
    blocks_[block.begin()] = block;
  }

  // All of some block, or a part from its middle.
  Block remove_some(std::mt19937& random, bool whole) {
    const auto chosen = std::next(blocks_.begin(), static_cast<long>(random() % count()));
    const Block block = chosen->second;
    blocks_.erase(chosen);
    if (whole || block.bytes < 3) {
      return block;
    }
    const uintptr_t from = block.begin() + 1 + random() % (block.bytes - 2);
    const uintptr_t to = from + 1 + random() % (block.end() - from - 1);
    blocks_[block.begin()] = block.part(block.begin(), from);
    blocks_[to] = block.part(to, block.end());
    return block.part(from, to);
  }

  void expect_same_use(const Allocator& allocator, uintptr_t address) const {
    const auto after = blocks_.upper_bound(address);
    const bool in_use = after != blocks_.begin() && address < std::prev(after)->second.end();
    const auto slab = fake->live.upper_bound(address);
    const bool is_held =
        slab != fake->live.begin() && address < std::prev(slab)->first + std::prev(slab)->second;
    const Use unused = is_held ? Use::kFree : Use::kForeign;
    ASSERT_EQ(allocator.use_of(as_pointer(address)), in_use ? Use::kInUse : unused);
  }

 private:
  std::map<uintptr_t, Block> blocks_;
};

class AllocatorTest : public testing::Test {
 protected:
  AllocatorTest() { fake = &memory; }
  Allocator make(size_t largest_cached = 256 * kMiB, size_t idle_bytes = kGiB) {
    return {device, GANTRY_MEMORY_DEVICE, {largest_cached, idle_bytes}};
  }

  Allocator::Request random_request() {
    return {1 + random() % (size_t{1} << (random() % 22)), size_t{1} << (random() % 17)};
  }

  static std::vector<Block> fill(Allocator& allocator, size_t bytes, size_t alignment) {
    std::vector<Block> blocks;
    for (Result<Block> block = allocator.allocate(bytes, alignment); block.ok();
         block = allocator.allocate(bytes, alignment)) {
      blocks.push_back(*block);
    }
    return blocks;
  }

  FakeMemory memory;
  DeviceHandle device{kTable, 0, {}, 0};
  std::mt19937 random{1};
};

TEST_F(AllocatorTest, AgreesWithAModelOfWhatIsInUse) {
  // The device is often full in the first run, and never in the second.
  for (const size_t capacity : {12 * kMiB, kGiB}) {
    memory.capacity = capacity;
    Allocator allocator = make(kGiB, 4 * kMiB);
    BlocksInUse model;
    for (int step = 0; step < 20000 && !HasFailure(); ++step) {
      if (model.count() > random() % 400) {
        const Block block = model.remove_some(random, random() % 4 != 0);
        allocator.release(block);
        for (uintptr_t edge : {block.begin() - 1, block.begin(), block.end() - 1, block.end()}) {
          model.expect_same_use(allocator, edge);
        }
        continue;
      }
      const Allocator::Request all = random_request();
      const bool is_pack = random() % 3 == 0;
      const Allocator::Request first = {1 + random() % all.bytes,
                                        std::min<size_t>(all.alignment, 8)};
      const Result<Block> block = is_pack ? allocator.allocate_pack(all, first)
                                          : allocator.allocate(all.bytes, all.alignment);
      ASSERT_TRUE(block.ok() || capacity < kGiB);
      if (block.ok()) {
        model.add(*block, is_pack ? first : all);
      }
    }
    while (model.count() > 0) {
      allocator.release(model.remove_some(random, true));
    }
    size_t idle_bytes = 0;
    for (const auto& [base, bytes] : memory.live) {
      idle_bytes += bytes;
    }
    EXPECT_LE(idle_bytes, 4 * kMiB);
    allocator.trim();
    EXPECT_EQ(memory.used, 0);
  }
}

TEST_F(AllocatorTest, UncachedBlocksAreAlignedAndGoStraightBack) {
  Allocator allocator = make(0);
  for (int step = 0; step < 200; ++step) {
    const Allocator::Request request = random_request();
    const Block block = *allocator.allocate(request.bytes, request.alignment);
    BlocksInUse().add(block, request);
    allocator.release(block);
    ASSERT_EQ(memory.used, 0);
  }
}

TEST_F(AllocatorTest, ArraysOfAnyOneSizeFillNineteenTwentieths) {
  std::vector<size_t> sizes = {
      33 * kKiB,  64 * kKiB,   65 * kKiB,        512 * kKiB + 8,
      kMiB,       kMiB + 8,    kPage + 4 * kKiB, size_t{8} * 258 * 258 * 258,
      300 * kMiB, 3 * kGiB + 8};
  for (int i = 0; i < 100; ++i) {
    sizes.push_back(33 * kKiB + random() % (32 * kKiB << (random() % 14)));
  }
  for (const size_t bytes : sizes) {
    memory.capacity = std::max(kGiB, 100 * bytes);
    Allocator allocator = make();
    const size_t wanted = bytes <= kMiB ? Allocator::kLargestAlignment : GANTRY_MAX_ALIGNMENT;
    const size_t count = fill(allocator, bytes, affordable_alignment(bytes, 0, wanted)).size();
    EXPECT_GE(count, memory.capacity / 100 * 95 / bytes) << bytes;
  }
}

TEST_F(AllocatorTest, AnArrayCanAlwaysAffordTheAlignmentOfItsElements) {
  for (int i = 0; i < 1000; ++i) {
    const size_t element = size_t{1} << (random() % 17);
    const size_t bytes = element * (1 + random() % 100);
    EXPECT_GE(affordable_alignment(bytes, element * (random() % 100), 64 * kKiB), element);
  }
}

TEST_F(AllocatorTest, LittleIsHeldForLittle) {
  for (const size_t bytes : {size_t{8}, 33 * kKiB, 700 * kKiB, kPage + 4 * kKiB, 40 * kMiB + 8}) {
    Allocator allocator = make();
    for (size_t count = 1; count <= 100; ++count) {
      ASSERT_TRUE(allocator.allocate(bytes, 8).ok());
      ASSERT_LE(memory.used, 64 * kKiB + 3 * count * bytes) << count << " of " << bytes;
    }
  }
}

TEST_F(AllocatorTest, ASmallBlockDoesNotKeepTheSlabOfALargeOne) {
  Allocator allocator = make();
  allocator.release(*allocator.allocate(200 * kMiB, 8));
  ASSERT_TRUE(allocator.allocate(8, 8).ok() && allocator.allocate(kMiB, 8).ok());
  allocator.trim();
  EXPECT_LE(memory.used, 2 * kMiB);
}

TEST_F(AllocatorTest, SurvivorsOfPacksKeepASmallMultipleOfTheirSize) {
  constexpr size_t kCell = 128;
  constexpr size_t kPacks = 2000;
  constexpr size_t kCellsInAPack = 1000;
  Allocator allocator = make();
  for (size_t pack = 0; pack < kPacks; ++pack) {
    std::vector<Block> parts;
    for (size_t left = kCellsInAPack * kCell; left > 0; left -= parts.back().bytes) {
      parts.push_back(*allocator.allocate_pack({left, kCell}, {kCell, kCell}));
    }
    Block& lucky = parts[random() % parts.size()];
    const uintptr_t survivor = lucky.begin() + random() % (lucky.bytes / kCell) * kCell;
    allocator.release(lucky.part(lucky.begin(), survivor));
    lucky = lucky.part(survivor + kCell, lucky.end());
    std::ranges::for_each(parts, [&](Block part) { allocator.release(part); });
  }
  EXPECT_LE(memory.used, kPage + 4 * kPacks * kCell);
}

TEST_F(AllocatorTest, ASteadyStateNeverCallsThePlugin) {
  Allocator allocator = make();
  std::vector<Allocator::Request> requests(200);
  std::ranges::generate(requests, [&] { return random_request(); });
  int warm = 0;
  for (int round = 0; round < 20; ++round) {
    warm = round <= 2 ? memory.allocations : warm;
    std::vector<Block> blocks;
    blocks.reserve(requests.size());
    for (const Allocator::Request request : requests) {
      blocks.push_back(*allocator.allocate(request.bytes, request.alignment));
    }
    std::ranges::shuffle(blocks, random);
    std::ranges::for_each(blocks, [&](Block block) { allocator.release(block); });
  }
  EXPECT_EQ(memory.allocations, warm);
  EXPECT_EQ(memory.frees, 0);
}

TEST_F(AllocatorTest, ManyArraysCostFewCallsAndTheLongestIdleSlabsGoFirst) {
  memory.capacity = 3 * kGiB;
  Allocator allocator = make();
  const std::vector<Block> blocks = fill(allocator, 70000, 256);
  EXPECT_LT(memory.allocations, blocks.size() / 20);
  std::ranges::for_each(blocks, [&](Block block) { allocator.release(block); });
  EXPECT_LT(memory.frees, blocks.size() / 20);
  EXPECT_EQ(allocator.use_of(blocks.front().address), Use::kForeign);
  EXPECT_EQ(allocator.use_of(blocks.back().address), Use::kFree);
}

TEST_F(AllocatorTest, OnlySizesUpToTheThresholdAreCached) {
  Allocator allocator = make(kMiB);
  for (int i = 0; i < 10; ++i) {
    allocator.release(*allocator.allocate(kMiB, 8));
  }
  EXPECT_EQ(memory.allocations, 1);
  for (int i = 0; i < 10; ++i) {
    allocator.release(*allocator.allocate(kMiB + 1, 8));
  }
  EXPECT_EQ(memory.allocations, 11);
  EXPECT_EQ(memory.used, kMiB);
}

TEST_F(AllocatorTest, TheCacheGivesWayBeforeAnAllocationFails) {
  memory.capacity = 64 * kMiB;
  Allocator allocator = make();
  allocator.release(*allocator.allocate(40 * kMiB, 8));
  ASSERT_TRUE(allocator.allocate(4 * kMiB, 8).ok());
  ASSERT_TRUE(allocator.allocate(59 * kMiB, 8).ok());
  EXPECT_THAT(std::string(allocator.allocate(2 * kMiB, 8).status().message()),
              testing::HasSubstr("out of memory: cannot allocate 2 MiB"));
}

TEST_F(AllocatorTest, OnAFullDeviceAHoleServesAnySize) {
  memory.capacity = 64 * kMiB;
  Allocator allocator = make();
  const std::vector<Block> blocks = fill(allocator, 256 * kKiB, 8);
  allocator.release(blocks.back());
  EXPECT_TRUE(allocator.allocate(100 * kKiB, 8).ok());
  EXPECT_TRUE(allocator.allocate_pack({kMiB, 8}, {kKiB, 8}).ok());
}

}  // namespace
}  // namespace gantry
