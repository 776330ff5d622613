#include "plugins-nextgen/amdgpu/argument_ring.h"

#include <gtest/gtest.h>

#include <deque>
#include <random>

namespace gantry::amdgpu {
namespace {

TEST(ArgumentRing, NeverHandsOutBytesThatAreInUse) {
  struct Block {
    size_t begin;
    size_t end;
    uint64_t position;
  };
  for (uint32_t seed = 0; seed < 10; ++seed) {
    std::mt19937 random(seed);
    ArgumentRing ring;
    std::deque<Block> live;
    for (int round = 0; round < 2000; ++round) {
      const size_t bytes = random() % (random() % 8 == 0 ? ArgumentRing::kMostBytes + 1 : 600);
      const size_t alignment = ArgumentRing::kMostAlignment >> random() % 13;
      std::optional<size_t> offset = ring.allocate(bytes, alignment);
      while (!offset) {
        ASSERT_FALSE(live.empty()) << "an empty ring has no room, with seed " << seed;
        ring.release_through(live.front().position);
        live.pop_front();
        offset = ring.allocate(bytes, alignment);
      }
      const Block made{*offset, *offset + bytes, ring.position()};
      ASSERT_EQ(made.begin % std::max<size_t>(alignment, 16), 0);
      ASSERT_LE(made.end, ArgumentRing::kBytes);
      for (const Block& block : live) {
        ASSERT_TRUE(made.end <= block.begin || block.end <= made.begin) << "seed " << seed;
      }
      live.push_back(made);
    }
  }
}

}  // namespace
}  // namespace gantry::amdgpu
