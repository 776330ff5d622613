#include "libomptarget/abi/strided.h"

#include <gtest/gtest.h>

#include <random>
#include <set>

namespace gantry {
namespace {

using BytePairs = std::multiset<std::pair<uintptr_t, uintptr_t>>;

void add_each_element(uintptr_t to, uintptr_t from, size_t bytes,
                      std::span<const Dimension> dimensions, BytePairs& pairs) {
  for (size_t i = 0; dimensions.empty() && i < bytes; ++i) {
    pairs.emplace(to + i, from + i);
  }
  for (size_t i = 0; !dimensions.empty() && i < dimensions[0].count; ++i) {
    add_each_element(to + i * dimensions[0].to_pitch, from + i * dimensions[0].from_pitch, bytes,
                     dimensions.subspan(1), pairs);
  }
}

TEST(Strided, RectanglesMoveExactlyTheElements) {
  std::mt19937 random(1);
  for (int round = 0; round < 500; ++round) {
    const size_t element_bytes = 1 + random() % 3;
    std::vector<Dimension> dimensions(random() % 5);
    Dimension inner = {1, element_bytes, element_bytes};
    for (size_t i = dimensions.size(); i-- > 0;) {
      inner = {random() % 16 == 0 ? 0 : 1 + random() % 3,
               inner.to_pitch * (inner.count + random() % 3 / 2),
               inner.from_pitch * (inner.count + random() % 3 / 2)};
      dimensions[i] = inner;
    }
    BytePairs expected;
    add_each_element(1000, 5000, element_bytes, dimensions, expected);

    std::vector<Transfer::Rect> rects;
    append_rects(1000, 5000, element_bytes, dimensions, rects);
    BytePairs moved;
    for (const Transfer::Rect& rect : rects) {
      const Dimension rows = {rect.rows, rect.to_pitch, rect.from_pitch};
      add_each_element(rect.to, rect.from, rect.row_bytes, {&rows, 1}, moved);
    }
    ASSERT_EQ(moved, expected) << round;
  }
}

TEST(Strided, AnyFaceOfAGridIsOneRectangle) {
  for (size_t flat = 0; flat < 3; ++flat) {
    std::vector<Dimension> dimensions = {{16, 2048, 2048}, {16, 128, 128}, {16, 8, 8}};
    dimensions[flat].count = 1;
    std::vector<Transfer::Rect> rects;
    append_rects(0, 0, 8, dimensions, rects);
    EXPECT_EQ(rects.size(), 1) << flat;
  }
}

}  // namespace
}  // namespace gantry
