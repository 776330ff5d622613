#include <algorithm>
#include <atomic>
#include <future>
#include <random>
#include <thread>

#include "test/conformance/fixture.h"

namespace gantry::conformance {
namespace {

using Queues = Conformance;

constexpr uint32_t kHostWaits = GANTRY_WORK_HOST_WAITS;
constexpr uint32_t kQueueWaits = GANTRY_WORK_QUEUE_WAITS;

// A number that moves between two cells on the device and one on the host, and gains digits on the
// way. It comes out right only if every step saw the one before.
class Relay {
 public:
  explicit Relay(Device& device)
      : kernel_(device.kernel("append_digit")),
        here_(device.on_device({1})),
        there_(device.on_device({0})),
        host_(device.pinned({0})) {}

  gantry_ticket append(gantry_queue* queue, uint32_t flags, uint64_t delay = 0) {
    expected_ = expected_ * 31 + ++digit_;
    return launch(queue, kernel_, {word(here_), digit_, delay}, flags);
  }

  gantry_ticket move_on_device(gantry_queue* queue, uint32_t flags) {
    std::swap(here_, there_);
    return copy(queue, GANTRY_DEVICE_TO_DEVICE, here_, there_, 8, flags);
  }

  gantry_ticket move_through_host(gantry_queue* queue, uint32_t flags) {
    std::swap(here_, there_);
    copy(queue, GANTRY_DEVICE_TO_HOST, host_, there_, 8);
    return copy(queue, GANTRY_HOST_TO_DEVICE, here_, host_, 8, flags);
  }

  gantry_ticket step(uint32_t choice, gantry_queue* queue, uint32_t flags) {
    switch (choice % kChoices) {
      case 0:
        return append(queue, flags, 200);
      case 1:
        return append(queue, flags);
      case 2:
        return move_on_device(queue, flags);
      case 3:
        return move_through_host(queue, flags);
      default:
        return mark(queue, flags);
    }
  }

  bool arrives(gantry_queue* queue) {
    await(queue, copy(queue, GANTRY_DEVICE_TO_HOST, host_, here_, 8, kHostWaits));
    return *host_ == expected_;
  }

  static constexpr uint32_t kChoices = 5;

 private:
  gantry_kernel* kernel_;
  uint64_t* here_;
  uint64_t* there_;
  uint64_t* host_;
  uint64_t expected_ = 1;
  uint64_t digit_ = 0;
};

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
    gantry_ticket ticket = relay.step(round, fresh, round % 4);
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
  NEEDS_GPU("the caller's thread may run the kernel");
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

TEST_F(Queues, EveryKindOfWorkDependsOnEveryOther) {
  Relay relay(device);
  gantry_queue* other = device.new_queue();
  for (uint32_t first = 0; first < Relay::kChoices; ++first) {
    for (uint32_t second = 0; second < Relay::kChoices; ++second) {
      relay.append(other, 0, 200);
      check(plugin.queue_depend(queue, other, relay.step(first, other, kQueueWaits)));
      relay.step(second, queue, 0);
      ASSERT_TRUE(relay.arrives(queue)) << "step " << first << ", then " << second;
    }
  }
}

TEST_F(Queues, DependOnSeveralAtOnce) {
  constexpr size_t kSources = 12;
  uint64_t* cells = device.on_device(Words(kSources, 0));
  for (size_t index = 0; index < kSources; ++index) {
    gantry_queue* source = device.new_queue();
    gantry_ticket ticket =
        launch(source, device.kernel("append_digit"), {word(cells + index), 9, 300}, kQueueWaits);
    check(plugin.queue_depend(queue, source, ticket));
  }
  EXPECT_EQ(device.read(cells, kSources), Words(kSources, 9));
}

TEST_F(Queues, DependOnWorkThatIsLongFinished) {
  Relay relay(device);
  gantry_queue* other = device.new_queue();
  gantry_ticket old = relay.append(other, kQueueWaits);
  for (int count = 0; count < 200; ++count) {
    await(other, relay.move_on_device(other, kHostWaits));
  }
  check(plugin.queue_depend(queue, other, old));
  EXPECT_TRUE(relay.arrives(queue));
}

TEST_F(Queues, WorkHopsAtRandomAmongManyQueues) {
  std::vector<gantry_queue*> queues(24);
  std::ranges::generate(queues, [&] { return device.new_queue(); });
  Relay relay(device);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must be repeatable
  gantry_queue* current = queue;
  for (int round = 0; round < 1500; ++round) {
    gantry_queue* next = random() % 3 == 0 ? queues[random() % queues.size()] : current;
    uint32_t flags = (next != current ? kQueueWaits : 0) | (random() % 4 == 0 ? kHostWaits : 0);
    gantry_ticket ticket = relay.step(random(), current, flags);
    if (gantry_ticket completed = 0; random() % 4 == 0) {
      check(plugin.queue_poll(queues[random() % queues.size()], &completed));
    }
    if (next != current) {
      check(plugin.queue_depend(next, current, ticket));
      current = next;
    }
    if (round % 100 == 99) {
      ASSERT_TRUE(relay.arrives(current)) << "round " << round;
    }
  }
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
      relays[index].step(random(), queues[index], random() % 4);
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
