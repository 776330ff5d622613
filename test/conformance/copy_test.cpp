#include "test/conformance/fixture.h"

namespace gantry::conformance {
namespace {

using Copies = Conformance;

char* at(void* base, size_t offset) {
  return static_cast<char*>(base) + offset;
}

TEST_F(Copies, MoveExactlyTheirBytesInEveryDirection) {
  for (size_t bytes : {size_t{1}, size_t{7}, size_t{129}, size_t{4096}, 64 * kKiB + 3, 3 * kMiB}) {
    const size_t words = bytes / 8 + 3;
    Words source = pattern(words, 1);
    Words expected = pattern(words, 2);
    uint64_t* first = device.on_device(pattern(words, 3));
    uint64_t* second = device.on_device(pattern(words, 4));
    uint64_t* result = device.pinned(expected);
    copy(queue, GANTRY_HOST_TO_DEVICE, at(first, 3), at(device.pinned(source), 1), bytes);
    copy(queue, GANTRY_DEVICE_TO_DEVICE, at(second, 8), at(first, 3), bytes);
    await(queue, copy(queue, GANTRY_DEVICE_TO_HOST, at(result, 5), at(second, 8), bytes,
                      GANTRY_WORK_HOST_WAITS));
    std::memcpy(at(expected.data(), 5), at(source.data(), 1), bytes);
    EXPECT_EQ(std::memcmp(result, expected.data(), words * 8), 0) << bytes << " bytes";

    expected = pattern(words, 4);
    std::memcpy(at(expected.data(), 8), at(source.data(), 1), bytes);
    EXPECT_TRUE(device.read(second, words) == expected) << bytes << " bytes";
  }
}

TEST_F(Copies, AcceptEveryKindOfHostMemory) {
  for (gantry_memory_kind kind : {GANTRY_MEMORY_COHERENT, GANTRY_MEMORY_SHARED}) {
    uint64_t* host = device.allocate(kind, 2);
    host[0] = 17;
    host[1] = 0;
    uint64_t* block = device.allocate(GANTRY_MEMORY_DEVICE, 1);
    copy(queue, GANTRY_HOST_TO_DEVICE, block, host, 8);
    copy(queue, GANTRY_DEVICE_TO_HOST, host + 1, block, 8);
    finish(queue);
    EXPECT_EQ(host[1], 17) << "kind " << kind;
  }
}

// As when a program passes such memory to a routine that expects a device's address.
TEST_F(Copies, AcceptHostKindsOnTheDeviceSide) {
  for (gantry_memory_kind kind : {GANTRY_MEMORY_PINNED, GANTRY_MEMORY_SHARED}) {
    uint64_t* block = device.allocate(kind, 2);
    device.write(block, {23});
    copy(queue, GANTRY_DEVICE_TO_DEVICE, block + 1, block, 8);
    EXPECT_EQ(device.read(block + 1, 1), Words{23}) << "kind " << kind;
  }
}

TEST_F(Copies, AcceptPageableMemoryIfTheDeviceSaysSo) {
  if ((info.features & GANTRY_FEATURE_COPIES_PAGEABLE) == 0) {
    CANNOT("the device copies pinned memory alone");
  }
  Words source = pattern(1000, 1);
  Words result(1000);
  uint64_t* block = device.allocate(GANTRY_MEMORY_DEVICE, 1000);
  copy(queue, GANTRY_HOST_TO_DEVICE, block, source.data(), 8000);
  copy(queue, GANTRY_DEVICE_TO_HOST, result.data(), block, 8000);
  finish(queue);
  EXPECT_EQ(result, source);
}

TEST_F(Copies, ReachPresentAndFutureMemoryOfAPeer) {
  NEEDS_SLOT(peer_enable);
  for (uint32_t index : {other_index(), subject().device_index}) {
    Device source(index);
    Device target(subject().device_index);
    uint64_t* present = source.on_device(pattern(500, 1));
    if (int code = code_of(plugin.peer_enable(target.handle(), source.handle()))) {
      EXPECT_EQ(code, GANTRY_ERROR_UNSUPPORTED);
      CANNOT("the devices are not peers");
    }
    uint64_t* future = source.on_device(pattern(500, 2));
    uint64_t* block = target.allocate(GANTRY_MEMORY_DEVICE, 500);
    for (const auto& [from, expected] : {std::pair{present, pattern(500, 1)},
                                         std::pair{future + 100, source.read(future + 100, 400)},
                                         std::pair{source.global("counter"), Words{42}}}) {
      gantry_copy request{GANTRY_DEVICE_TO_DEVICE, block, from, expected.size() * 8,
                          source.handle()};
      gantry_ticket ticket = 0;
      check(plugin.copy(target.queue(), &request, 0, &ticket));
      EXPECT_EQ(target.read(block, expected.size()), expected);
    }
  }
}

TEST_F(Copies, RectanglesLeaveTheGapsAlone) {
  NEEDS_SLOT(copy_rect);
  constexpr size_t kWords = 400;
  constexpr size_t kRows = 9;
  constexpr size_t kRowBytes = 100;
  for (gantry_direction direction :
       {GANTRY_HOST_TO_DEVICE, GANTRY_DEVICE_TO_DEVICE, GANTRY_DEVICE_TO_HOST}) {
    Words source = pattern(kWords, 1);
    Words expected = pattern(kWords, 2);
    uint64_t* from =
        direction == GANTRY_HOST_TO_DEVICE ? device.pinned(source) : device.on_device(source);
    uint64_t* to =
        direction == GANTRY_DEVICE_TO_HOST ? device.pinned(expected) : device.on_device(expected);
    gantry_copy_rect request{{direction, at(to, 4), at(from, 12), kRowBytes}, kRows, 256, 132};
    gantry_ticket ticket = 0;
    if (int code = code_of(plugin.copy_rect(queue, &request, GANTRY_WORK_HOST_WAITS, &ticket))) {
      EXPECT_EQ(code, GANTRY_ERROR_UNSUPPORTED);
      continue;
    }
    await(queue, ticket);
    for (size_t row = 0; row < kRows; ++row) {
      std::memcpy(at(expected.data(), 4 + row * 256), at(source.data(), 12 + row * 132), kRowBytes);
    }
    EXPECT_EQ(direction == GANTRY_DEVICE_TO_HOST ? Words(to, to + kWords) : device.read(to, kWords),
              expected);
  }
}

TEST_F(Copies, FillsSetExactlyTheirRangeInOrder) {
  NEEDS_SLOT(fill);
  for (auto [offset, bytes] : {std::pair{0, 4096}, std::pair{8, 8}, std::pair{3, 1001}}) {
    Words expected = pattern(600, 1);
    uint64_t* block = device.allocate(GANTRY_MEMORY_DEVICE, 600);
    copy(queue, GANTRY_HOST_TO_DEVICE, block, device.pinned(expected), 600 * 8);
    gantry_ticket ticket = 0;
    if (int code = code_of(plugin.fill(queue, at(block, offset), 0xa5, bytes, 0, &ticket))) {
      EXPECT_EQ(code, GANTRY_ERROR_UNSUPPORTED);
    } else {
      std::memset(at(expected.data(), offset), 0xa5, bytes);
    }
    EXPECT_EQ(device.read(block, 600), expected);
  }
}

}  // namespace
}  // namespace gantry::conformance
