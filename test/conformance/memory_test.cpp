#include <atomic>
#include <thread>

#include "test/conformance/fixture.h"

namespace gantry::conformance {
namespace {

using Memory = Conformance;

constexpr gantry_memory_kind kHostKinds[] = {GANTRY_MEMORY_PINNED, GANTRY_MEMORY_COHERENT,
                                             GANTRY_MEMORY_SHARED};

TEST_F(Memory, EveryKindKeepsEveryAlignment) {
  for (gantry_memory_kind kind :
       {GANTRY_MEMORY_DEVICE, GANTRY_MEMORY_PINNED, GANTRY_MEMORY_COHERENT, GANTRY_MEMORY_SHARED}) {
    std::vector<void*> blocks;
    for (size_t alignment = 1; alignment <= GANTRY_MAX_ALIGNMENT; alignment *= 2) {
      for (size_t bytes : {1, 5000}) {
        void*& address = blocks.emplace_back();
        check(plugin.mem_alloc(device.handle(), kind, bytes, alignment, &address));
        EXPECT_NE(address, nullptr);
        EXPECT_EQ(as_address(address) % alignment, 0) << "kind " << kind;
      }
    }
    for (void* address : blocks) {
      check(plugin.mem_free(device.handle(), kind, address));
    }
  }
}

TEST_F(Memory, RunningOutLeavesTheDeviceUsable) {
  for (size_t bytes : {size_t{1} << 60, SIZE_MAX}) {
    void* address = nullptr;
    EXPECT_EQ(code_of(plugin.mem_alloc(device.handle(), GANTRY_MEMORY_DEVICE, bytes, 64, &address)),
              GANTRY_ERROR_OUT_OF_MEMORY);
  }
  EXPECT_EQ(device.read(device.on_device({1, 2}), 2), (Words{1, 2}));
}

TEST_F(Memory, NoMoreIsAvailableThanExists) {
  NEEDS_SLOT(mem_available);
  uint64_t bytes = 0;
  check(plugin.mem_available(device.handle(), &bytes));
  EXPECT_GT(bytes, 0);
  EXPECT_LE(bytes, info.memory_bytes);
}

TEST_F(Memory, HostKindsHaveOneAddressEverywhere) {
  for (gantry_memory_kind kind : kHostKinds) {
    uint64_t* value = device.allocate(kind, 1);
    *value = 1;
    Device later(other_index());
    for (Device* user : {&device, &later}) {
      uint64_t before = *value;
      await(user->queue(), launch(user->queue(), user->kernel("add"),
                                  {word(value), word(value), 10, 1}, GANTRY_WORK_HOST_WAITS));
      EXPECT_EQ(*value, before + 10) << "kind " << kind;
    }
  }
}

TEST_F(Memory, AKernelSeesEachNewValueOfPinnedMemory) {
  uint64_t* cells = device.pinned({0, 0});
  for (uint64_t round = 0; round < 20; ++round) {
    cells[0] = round;
    launch(queue, device.kernel("add"), {word(cells + 1), word(cells), 100, 1});
    finish(queue);
    EXPECT_EQ(cells[1], round + 100);
  }
}

TEST_F(Memory, CoherentMemoryAgreesWhileAKernelRuns) {
  uint64_t* cells = device.allocate(GANTRY_MEMORY_COHERENT, 2);
  cells[0] = 0;
  cells[1] = 0;
  // On a thread of its own, since a plugin may run the kernel inside `launch`.
  std::jthread partner([cells](const std::stop_token& stop) {
    while (std::atomic_ref(cells[0]) == 0 && !stop.stop_requested()) {
      std::this_thread::yield();
    }
    std::atomic_ref{cells[1]} = 1;
  });
  await(queue, launch(queue, device.kernel("handshake"), {word(cells), word(cells + 1)},
                      GANTRY_WORK_HOST_WAITS));
  EXPECT_EQ(cells[0], 1);
}

TEST_F(Memory, KernelsReachAnyHostAddressIfTheDeviceSaysSo) {
  if ((info.features & GANTRY_FEATURE_REACHES_HOST_MEMORY) == 0) {
    CANNOT("the device does not reach host memory");
  }
  Words values = {5, 0};
  await(queue, launch(queue, device.kernel("add"), {word(&values[1]), word(values.data()), 1, 1},
                      GANTRY_WORK_HOST_WAITS));
  EXPECT_EQ(values[1], 6);
}

TEST_F(Memory, TwoDevicesPinOneRangeIndependently) {
  NEEDS_SLOT(host_pin);
  Device other(other_index());
  Words host = pattern(3000, 1);
  uint64_t* range = host.data() + 1;  // on no page boundary
  void* mine = nullptr;
  void* theirs = nullptr;
  check(plugin.host_pin(device.handle(), range, 2000 * 8, &mine));
  check(plugin.host_pin(other.handle(), range, 2000 * 8, &theirs));

  uint64_t* block = device.allocate(GANTRY_MEMORY_DEVICE, 2000);
  copy(queue, GANTRY_HOST_TO_DEVICE, block, mine, 2000 * 8);
  EXPECT_EQ(device.read(block, 2000), Words(range, range + 2000));
  check(plugin.host_unpin(device.handle(), range));

  copy(other.queue(), GANTRY_DEVICE_TO_HOST, static_cast<uint64_t*>(theirs) + 1000,
       other.on_device({7, 8}), 16);
  finish(other.queue());
  EXPECT_EQ(Words(range + 1000, range + 1002), (Words{7, 8}));
  check(plugin.host_unpin(other.handle(), range));
}

TEST_F(Memory, PointerInfoAcceptsAnyAddress) {
  NEEDS_SLOT(pointer_info);
  // A page of its own, since one that another test has pinned may stay open to an AMD GPU.
  alignas(4096) static std::byte pageable[4096];
  for (const void* address : {as_pointer(0), as_pointer(8), static_cast<void*>(pageable)}) {
    gantry_pointer_info found{GANTRY_POINTER_DEVICE};
    check(plugin.pointer_info(device.handle(), address, &found));
    EXPECT_EQ(found.kind, GANTRY_POINTER_UNKNOWN) << address;
  }
}

TEST_F(Memory, PointerInfoKnowsTheInsideOfAnAllocation) {
  NEEDS_SLOT(pointer_info);
  uint64_t* block = device.allocate(GANTRY_MEMORY_DEVICE, 100);
  gantry_pointer_info found{};
  check(plugin.pointer_info(device.handle(), block + 10, &found));
  EXPECT_EQ(found.kind, GANTRY_POINTER_DEVICE);
  EXPECT_EQ(found.device_address, block + 10);
  EXPECT_GE(found.bytes, 90 * 8);

  uint64_t* pinned = device.pinned(pattern(100, 1));
  check(plugin.pointer_info(device.handle(), pinned + 10, &found));
  ASSERT_EQ(found.kind, GANTRY_POINTER_PINNED);
  EXPECT_GE(found.bytes, 90 * 8);
  copy(queue, GANTRY_HOST_TO_DEVICE, block, found.device_address, 8);
  EXPECT_EQ(device.read(block, 1), Words{pinned[10]});
}

}  // namespace
}  // namespace gantry::conformance
