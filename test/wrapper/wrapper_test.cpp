// A wrapper that did nothing would pass every other suite, so this one shows that it is unkind.
// It runs on the CPU plugin, in the modes delay, staging, no-peer and twice.
#include <atomic>
#include <thread>

#include "test/conformance/fixture.h"

namespace gantry::conformance {
namespace {

class Wrapper : public Conformance {
 protected:
  void TearDown() override {
    unsetenv("WRAPPER_FAIL");
    setenv("WRAPPER_MODE", modes_.c_str(), 1);
  }

  gantry_ticket poll() const {
    gantry_ticket completed = 0;
    check(plugin.queue_poll(queue, &completed));
    return completed;
  }

  uint64_t* block = device.allocate(GANTRY_MEMORY_DEVICE, 2);
  uint64_t* host = device.pinned({1, 0});

 private:
  std::string modes_ = std::getenv("WRAPPER_MODE");
};

TEST_F(Wrapper, ChangesWhatTheDevicesReport) {
  EXPECT_STREQ(plugin.name, "host");
  EXPECT_EQ(subject().device_count, 8);
  EXPECT_EQ(info.features & (GANTRY_FEATURE_COPIES_PAGEABLE | GANTRY_FEATURE_NEEDS_NO_STAGING), 0);
  Device other(1);
  EXPECT_EQ(code_of(plugin.peer_enable(device.handle(), other.handle())), GANTRY_ERROR_UNSUPPORTED);
}

TEST_F(Wrapper, ReadsAndWritesOnlyAtTheSecondPoll) {
  copy(queue, GANTRY_HOST_TO_DEVICE, block, host, 8);
  gantry_ticket ticket =
      copy(queue, GANTRY_DEVICE_TO_HOST, host + 1, block, 8, GANTRY_WORK_HOST_WAITS);
  EXPECT_EQ(poll(), 0);
  EXPECT_EQ(host[1], 0);
  host[0] = 2;
  EXPECT_EQ(poll(), ticket);
  EXPECT_EQ(host[1], 2);
}

TEST_F(Wrapper, NeverReportsATicketThatPromisedNothing) {
  copy(queue, GANTRY_HOST_TO_DEVICE, block, host, 8);
  for (int count = 0; count < 10; ++count) {
    EXPECT_EQ(poll(), 0);
  }
}

TEST_F(Wrapper, StopsBadCopies) {
  uint64_t pageable = 0;
  EXPECT_DEATH(copy(queue, GANTRY_HOST_TO_DEVICE, block, &pageable, 8), "unpinned host memory");
  EXPECT_DEATH(copy(queue, GANTRY_HOST_TO_DEVICE, block + 1, host, 16), "past the end");
  EXPECT_DEATH(copy(queue, GANTRY_DEVICE_TO_DEVICE, block, block, 8), "overlap");
  EXPECT_DEATH(copy(queue, GANTRY_HOST_TO_DEVICE, block, host, 0), "empty");
  Device other(1);
  EXPECT_DEATH(copy(other.queue(), GANTRY_HOST_TO_DEVICE, block, host, 8), "another device");
}

TEST_F(Wrapper, StopsDestructionUnderPendingWork) {
  copy(queue, GANTRY_HOST_TO_DEVICE, block, host, 8);
  launch(queue, device.kernel("nothing"), {});
  EXPECT_DEATH(check(plugin.mem_free(device.handle(), GANTRY_MEMORY_PINNED, host)), "pending");
  EXPECT_DEATH(check(plugin.module_unload(device.module())), "pending");
  EXPECT_DEATH(plugin.queue_destroy(queue), "pending");
  EXPECT_DEATH(plugin.device_close(device.handle()), "before its queues");
}

TEST_F(Wrapper, StopsOverlappingCalls) {
  auto overlap = [&] {
    uint64_t* cells = device.pinned({0, 0});
    gantry_ticket ticket = launch(queue, device.kernel("handshake"), {word(cells), word(cells + 1)},
                                  GANTRY_WORK_HOST_WAITS);
    std::jthread poller([&] { await(queue, ticket); });
    while (std::atomic_ref(cells[0]) == 0) {
      std::this_thread::yield();
    }
    mark(queue);
    _exit(0);
  };
  EXPECT_DEATH(overlap(), "overlaps another call");
}

// A death test starts the program afresh, and so with the variables that are set here.
TEST_F(Wrapper, FailsTheCallsThatItIsToldTo) {
  auto report = [&] {
    void* address = nullptr;
    gantry_ticket ticket = 0;
    std::string codes;
    for (int count = 0; count < 3; ++count) {
      codes += fmt::format(
          "{} {} {}; ",
          code_of(plugin.mem_alloc(device.handle(), GANTRY_MEMORY_DEVICE, 8, 8, &address)),
          code_of(plugin.queue_mark(queue, 0, &ticket)),
          code_of(plugin.queue_poll(queue, &ticket)));
    }
    fmt::print(stderr, "{}\n", codes);
    _exit(0);
  };
  // The fixture has made two allocations.
  setenv("WRAPPER_FAIL", "mem_alloc:4,queue_mark:2+,queue_poll:2", 1);
  EXPECT_EXIT(report(), testing::ExitedWithCode(0), "0 0 0; 4 1 8; 0 1 8; ");
}

TEST_F(Wrapper, HasNoOptionalSlotsWhenMinimal) {
  setenv("WRAPPER_MODE", "minimal", 1);
  EXPECT_EXIT(_exit(plugin.peer_enable == nullptr && plugin.fill == nullptr ? 0 : 1),
              testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace gantry::conformance
