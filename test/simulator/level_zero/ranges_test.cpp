// The sets that races are found with, against a plain array of bits.
#include "simulators/level_zero/memory/ranges.h"

#include <gtest/gtest.h>

#include <bit>

#include "simulators/common/random.h"

namespace gantry::sim::ze {
namespace {

TEST(RangeSet, FindsTheFirstSharedAddress) {
  Random random(1, 0);
  for (int round = 0; round < 5000; ++round) {
    RangeSet sets[2];
    uint64_t bits[2] = {};
    for (uint32_t left = random.below(14); left > 0; --left) {
      uint32_t side = random.below(2);
      uint32_t address = random.below(56);
      uint32_t bytes = random.below(8);
      sets[side].add(address, bytes);
      bits[side] |= ((uint64_t{1} << bytes) - 1) << address;
    }
    ASSERT_EQ(sets[0].first_shared(sets[1]).value_or(64), std::countr_zero(bits[0] & bits[1]));
    ASSERT_EQ(sets[0].empty(), bits[0] == 0);
  }
}

}  // namespace
}  // namespace gantry::sim::ze
