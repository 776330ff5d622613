#include <algorithm>
#include <atomic>
#include <future>
#include <random>
#include <thread>

#include "test/conformance/relay.h"

namespace gantry::conformance {
namespace {

using Queues = Conformance;

TEST_F(Queues, TicketsRiseAndReportsNeitherFallNorRunAhead) {
  Relay relay(device);
  gantry_queue* fresh = device.new_queue();
  gantry_ticket last = 0;
  gantry_ticket reported = 0;
  for (uint32_t round = 0; round < 100; ++round) {
    gantry_ticket completed = UINT64_MAX;
    check(plugin.queue_poll(fresh, &completed));
    EXPECT_GE(completed, reported);
    EXPECT_LE(completed, last);
    reported = completed;
    gantry_ticket ticket = relay.step(round, fresh, round % 2);
    EXPECT_GT(ticket, last);
    last = ticket;
  }
}

TEST_F(Queues, EveryKindOfWorkFollowsEveryOther) {
  Relay relay(device);
  for (gantry_queue* each : {queue, device.new_queue(GANTRY_QUEUE_EXCLUSIVE)}) {
    for (uint32_t first = 0; first < Relay::kChoices; ++first) {
      for (uint32_t second = 0; second < Relay::kChoices; ++second) {
        relay.step(first, each, 0);
        relay.step(second, each, 0);
        ASSERT_TRUE(relay.arrives(each)) << "step " << first << ", then " << second;
      }
    }
  }
}

TEST_F(Queues, AWaitedTicketShowsTheHostAllEarlierWrites) {
  uint64_t* cells = device.pinned({0, 0, 0});
  uint64_t* block = device.on_device({5});
  for (uint64_t round = 1; round <= 3; ++round) {
    launch(queue, device.kernel("add"), {word(cells), word(block), round, 1});
    await(queue, round == 1 ? mark(queue)
                 : round == 2
                     ? launch(queue, device.kernel("nothing"), {}, kHostWaits)
                     : copy(queue, GANTRY_DEVICE_TO_HOST, cells + 2, block, 8, kHostWaits));
    EXPECT_EQ(cells[0], 5 + round);
  }
}

// More than any ring of packets, signals or arguments holds.
TEST_F(Queues, HoldAnyAmountOfWork) {
  Relay relay(device);
  for (uint32_t flags : {0U, kHostWaits}) {
    for (int count = 0; count < 3000; ++count) {
      relay.append(queue, flags);
    }
    for (int count = 0; count < 700; ++count) {
      relay.move_on_device(queue, flags);
    }
    EXPECT_TRUE(relay.arrives(queue));
  }
}

TEST_F(Queues, WaitingAloneLeadsToProgress) {
  NEEDS_SLOT(queue_wait);
  Relay relay(device);
  for (uint32_t choice = 0; choice < Relay::kChoices; ++choice) {
    gantry_ticket ticket = relay.step(choice, queue, kHostWaits);
    relay.append(queue, 0);
    gantry_ticket completed = 0;
    for (int slices = 0; slices < 100'000 && completed < ticket; ++slices) {
      check(plugin.queue_wait(queue, ticket, 1'000'000, &completed));
    }
    ASSERT_GE(completed, ticket);
    check(plugin.queue_wait(queue, ticket, UINT64_MAX, &completed));
    EXPECT_GE(completed, ticket);
  }
}

TEST_F(Queues, PollsAndTimedWaitsReturnWhileAKernelRuns) {
  NEEDS_GRIDS("the caller's thread may run the kernel");
  uint64_t* cells = device.allocate(GANTRY_MEMORY_COHERENT, 2);
  cells[0] = 0;
  cells[1] = 0;
  gantry_ticket ticket =
      launch(queue, device.kernel("handshake"), {word(cells), word(cells + 1)}, kHostWaits);
  gantry_ticket completed = 0;
  while (std::atomic_ref(cells[0]) == 0 && completed < ticket) {
    check(plugin.queue_poll(queue, &completed));
    std::this_thread::yield();
  }
  if (plugin.queue_wait != nullptr) {
    check(plugin.queue_wait(queue, ticket, 1'000'000, &completed));
  }
  EXPECT_LT(completed, ticket);
  std::atomic_ref{cells[1]} = 1;
  await(queue, ticket);
}

TEST_F(Queues, TimestampsFollowTheWorkBetweenThem) {
  NEEDS_SLOT(timestamp);
  NEEDS_GRIDS("the caller's thread may run the kernel");
  constexpr std::chrono::nanoseconds kHeld = std::chrono::milliseconds(20);
  constexpr uint32_t kLast = GANTRY_TIMESTAMPS - 1;
  uint64_t* cells = device.allocate(GANTRY_MEMORY_COHERENT, 2);
  for (int round = 0; round < 2; ++round) {
    cells[0] = 0;
    cells[1] = 0;
    const auto start = std::chrono::steady_clock::now();
    gantry_ticket ticket = 0;
    check(plugin.timestamp(queue, 0, 0, &ticket));
    launch(queue, device.kernel("handshake"), {word(cells), word(cells + 1)});
    check(plugin.timestamp(queue, kLast, kHostWaits, &ticket));
    for (gantry_ticket completed = 0; std::atomic_ref(cells[0]) == 0; std::this_thread::yield()) {
      check(plugin.queue_poll(queue, &completed));
    }
    std::this_thread::sleep_for(kHeld);
    std::atomic_ref{cells[1]} = 1;
    await(queue, ticket);
    const std::chrono::nanoseconds on_host = std::chrono::steady_clock::now() - start;

    uint64_t nanoseconds = 0;
    check(plugin.time_between(queue, 0, kLast, &nanoseconds));
    EXPECT_GE(nanoseconds, kHeld.count() * 0.99);
    EXPECT_LE(nanoseconds, on_host.count() * 1.01);
  }
}

TEST_F(Queues, ATimedLaunchHasItsOwnTimeAndNotItsPredecessors) {
  NEEDS_SLOT(launch_timed);
  NEEDS_GRIDS("the caller's thread may run the kernel");
  constexpr std::chrono::nanoseconds kHeld = std::chrono::milliseconds(20);
  uint64_t* cells = device.allocate(GANTRY_MEMORY_COHERENT, 4);
  std::fill_n(cells, 4, 0);
  gantry_ticket ticket = 0;
  for (uint32_t first : {0, 2}) {
    uint64_t* addresses[] = {cells + first, cells + first + 1};
    void* values[] = {static_cast<void*>(addresses), static_cast<void*>(addresses + 1)};
    const uint32_t sizes[] = {8, 8};
    const gantry_launch request = {
        device.kernel("handshake"), {1, 1, 1}, {1, 1, 1}, 0, 2, values, sizes};
    check(plugin.launch_timed(queue, &request, first, first + 1, kHostWaits, &ticket));
  }
  std::chrono::steady_clock::time_point first_ends;
  for (uint32_t first : {0, 2}) {
    for (gantry_ticket done = 0; std::atomic_ref(cells[first]) == 0; std::this_thread::yield()) {
      check(plugin.queue_poll(queue, &done));
    }
    std::this_thread::sleep_for(kHeld);
    first_ends = first == 0 ? std::chrono::steady_clock::now() : first_ends;
    std::atomic_ref{cells[first + 1]} = 1;
  }
  await(queue, ticket);
  const std::chrono::nanoseconds since_first = std::chrono::steady_clock::now() - first_ends;

  uint64_t nanoseconds = 0;
  for (uint32_t first : {0, 2}) {
    check(plugin.time_between(queue, first, first + 1, &nanoseconds));
    EXPECT_GE(nanoseconds, kHeld.count() * 0.99);
  }
  EXPECT_LE(nanoseconds, since_first.count() * 1.01);
}

TEST_F(Queues, ComeAndGo) {
  Relay relay(device);
  for (uint32_t round = 0; round < 100; ++round) {
    gantry_queue* brief = nullptr;
    check(
        plugin.queue_create(device.handle(), round % 5 == 0 ? GANTRY_QUEUE_EXCLUSIVE : 0, &brief));
    relay.append(brief, 0);
    EXPECT_TRUE(relay.arrives(brief));
    plugin.queue_destroy(brief);
  }
}

TEST_F(Queues, ServeManyThreadsAtOnce) {
  constexpr uint32_t kThreads = 8;
  std::vector<Relay> relays;
  std::vector<gantry_queue*> queues;
  for (uint32_t index = 0; index < kThreads; ++index) {
    relays.emplace_back(device);
    queues.push_back(device.new_queue());
  }
  auto run = [&](uint32_t index) {
    std::mt19937 random(index);
    for (int round = 0; round < 200; ++round) {
      relays[index].step(random(), queues[index], random() % 2);
      if (round % 20 == 0) {
        void* scratch = nullptr;
        check(plugin.mem_alloc(device.handle(), GANTRY_MEMORY_DEVICE, 100, 8, &scratch));
        check(plugin.mem_free(device.handle(), GANTRY_MEMORY_DEVICE, scratch));
        device.kernel("add");
      }
    }
    return relays[index].arrives(queues[index]);
  };
  std::vector<std::future<bool>> results(kThreads);
  for (uint32_t index = 0; index < kThreads; ++index) {
    results[index] = std::async(std::launch::async, run, index);
  }
  for (std::future<bool>& result : results) {
    EXPECT_TRUE(result.get());
  }
}

}  // namespace
}  // namespace gantry::conformance
