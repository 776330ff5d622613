#include <algorithm>
#include <random>
#include <thread>

#include "test/conformance/relay.h"

namespace gantry::conformance {
namespace {

using Event = std::unique_ptr<gantry_event, void (*)(gantry_event*)>;

class Interop : public Conformance {
 protected:
  gantry_queue* exclusive() { return device.new_queue(GANTRY_QUEUE_EXCLUSIVE); }

  Event record(gantry_queue* on) {
    gantry_event* event = nullptr;
    gantry_ticket ticket = 0;
    check(plugin.event_record(on, &event, 0, &ticket));
    return {event, plugin.event_destroy};
  }

  Event create() {
    gantry_event* event = nullptr;
    check(plugin.event_create(device.handle(), &event));
    return {event, plugin.event_destroy};
  }

  gantry_ticket follow(gantry_queue* waiting, const Event& event, uint32_t flags = 0) {
    gantry_ticket ticket = 0;
    check(plugin.queue_await(waiting, event.get(), flags, &ticket));
    return ticket;
  }

  bool is_complete(const Event& event) {
    bool complete = false;
    check(plugin.event_poll(event.get(), &complete));
    return complete;
  }

  void* native(gantry_native_kind kind, gantry_queue* of = nullptr) {
    void* handle = nullptr;
    check(plugin.native_handle(device.handle(), of, kind, &handle));
    return handle;
  }
};

TEST_F(Interop, EveryKindOfWorkAwaitsEveryOther) {
  NEEDS_SLOT(event_record);
  Relay relay(device);
  gantry_queue* after = exclusive();
  for (gantry_queue* before : {queue, exclusive()}) {
    for (uint32_t first = 0; first < Relay::kChoices; ++first) {
      for (uint32_t second = 0; second < Relay::kChoices; ++second) {
        relay.append(before, 0, 200);
        relay.step(first, before, 0);
        follow(after, record(before));
        relay.step(second, after, 0);
        ASSERT_TRUE(relay.arrives(after)) << "step " << first << ", then " << second;
      }
    }
  }
}

TEST_F(Interop, AQueueAwaitsSeveralEventsAtOnce) {
  NEEDS_SLOT(event_record);
  constexpr size_t kSources = 8;
  uint64_t* cells = device.on_device(Words(kSources, 0));
  gantry_queue* last = exclusive();
  for (size_t index = 0; index < kSources; ++index) {
    gantry_queue* source = exclusive();
    launch(source, device.kernel("append_digit"), {word(cells + index), 9, 300});
    follow(last, record(source));
  }
  finish(last);
  EXPECT_EQ(device.read(cells, kSources), Words(kSources, 9));
}

TEST_F(Interop, TimedEventsTellHowLongWorkTookOnAnyQueue) {
  NEEDS_SLOT(event_record_timed);
  auto record_timed = [&](gantry_queue* on) {
    gantry_event* event = nullptr;
    gantry_ticket ticket = 0;
    check(plugin.event_record_timed(on, &event, GANTRY_WORK_HOST_WAITS, &ticket));
    await(on, ticket);
    return Event(event, plugin.event_destroy);
  };
  auto between = [&](const Event& first, const Event& second) {
    int64_t nanoseconds = 0;
    check(plugin.event_time_between(first.get(), second.get(), &nanoseconds));
    return nanoseconds;
  };
  uint64_t* cell = device.on_device({0});
  gantry_queue* source = exclusive();
  const Event start = record_timed(source);
  launch(source, device.kernel("append_digit"), {word(cell), 9, 300});
  const Event stop = record_timed(source);
  const Event elsewhere = record_timed(exclusive());
  EXPECT_GT(between(start, stop), 0);
  EXPECT_GE(between(start, elsewhere), between(start, stop));
  EXPECT_LT(between(stop, start), 0);
}

TEST_F(Interop, PollingAnEventLeadsToProgressAndShowsTheWrites) {
  NEEDS_SLOT(event_record);
  uint64_t* cell = device.pinned({0});
  gantry_queue* source = exclusive();
  launch(source, device.kernel("append_digit"), {word(cell), 9, 300});
  const Event event = record(source);
  while (!is_complete(event)) {
    std::this_thread::yield();
  }
  EXPECT_EQ(*cell, 9);
}

TEST_F(Interop, AnEventStaysCompleteHoweverMuchFollows) {
  NEEDS_SLOT(event_record);
  Relay relay(device);
  gantry_queue* source = exclusive();
  const Event old = record(source);
  for (int count = 0; count < 100; ++count) {
    await(source, relay.move_on_device(source, kHostWaits));
    ASSERT_TRUE(is_complete(old));
  }
  gantry_queue* last = exclusive();
  follow(last, old);
  EXPECT_TRUE(relay.arrives(last));
}

TEST_F(Interop, WorkHopsAtRandomAmongQueues) {
  NEEDS_SLOT(event_record);
  std::vector<gantry_queue*> queues(8);
  std::ranges::generate(queues, [&] { return exclusive(); });
  Relay relay(device);
  std::mt19937 random(1);  // NOLINT(bugprone-random-generator-seed): the test must be repeatable
  gantry_queue* current = queues.front();
  for (int round = 0; round < 600; ++round) {
    relay.step(random(), current, random() % 4 == 0 ? kHostWaits : 0);
    if (gantry_ticket completed = 0; random() % 4 == 0) {
      check(plugin.queue_poll(queues[random() % queues.size()], &completed));
    }
    if (random() % 3 == 0) {
      const Event event = record(current);
      current = queues[random() % queues.size()];
      follow(current, event);
    }
    if (round % 100 == 99) {
      ASSERT_TRUE(relay.arrives(current)) << "round " << round;
    }
  }
}

TEST_F(Interop, AnImportedEventIsTheNativeOneAndLeavesItAlive) {
  NEEDS_SLOT(event_record);
  Relay relay(device);
  gantry_queue* before = exclusive();
  gantry_queue* after = exclusive();
  relay.append(before, 0, 200);
  const Event original = record(before);
  gantry_event* made = nullptr;
  check(plugin.event_import(device.handle(), plugin.event_native(original.get()), &made));
  Event imported(made, plugin.event_destroy);
  EXPECT_EQ(plugin.event_native(made), plugin.event_native(original.get()));
  follow(after, imported);
  EXPECT_TRUE(relay.arrives(after));
  EXPECT_TRUE(is_complete(imported));
  imported.reset();
  EXPECT_TRUE(is_complete(original));
}

TEST_F(Interop, AQueueWaitsForTheHostWhileAllElseGoesOn) {
  NEEDS_SLOT(event_create);
  Relay relay(device);
  gantry_queue* held = exclusive();
  const Event event = create();
  const gantry_ticket ticket = follow(held, event, kHostWaits);
  relay.move_through_host(held, 0);

  for (int count = 0; count < 12; ++count) {
    Relay other(device);
    gantry_queue* fresh = device.new_queue();
    other.move_through_host(fresh, 0);
    other.append(fresh, 0);
    EXPECT_TRUE(other.arrives(fresh));
  }
  await(queue, launch(queue, device.kernel("nothing", device.new_module()), {}, kHostWaits));
  gantry_ticket completed = 0;
  check(plugin.queue_poll(held, &completed));
  EXPECT_LT(completed, ticket);
  EXPECT_FALSE(is_complete(event));

  check(plugin.event_signal(event.get()));
  EXPECT_TRUE(relay.arrives(held));
  EXPECT_TRUE(is_complete(event));
}

TEST_F(Interop, AnAdoptedQueueIsTheNativeOneAndLeavesItAlive) {
  NEEDS_SLOT(queue_adopt);
  Relay relay(device);
  gantry_queue* owner = exclusive();
  gantry_queue* adopted = nullptr;
  check(plugin.queue_adopt(device.handle(), native(GANTRY_NATIVE_QUEUE, owner), &adopted));
  EXPECT_EQ(native(GANTRY_NATIVE_QUEUE, adopted), native(GANTRY_NATIVE_QUEUE, owner));
  for (uint32_t choice = 0; choice < Relay::kChoices; ++choice) {
    relay.append(owner, 0, 200);
    relay.step(choice, adopted, 0);
    ASSERT_TRUE(relay.arrives(adopted)) << "step " << choice;
  }
  plugin.queue_destroy(adopted);
  relay.append(owner, 0);
  EXPECT_TRUE(relay.arrives(owner));
}

TEST_F(Interop, AnAdoptedContextIsUsedAndLeftAlive) {
  NEEDS_SLOT(device_adopt);
  void* context = native(GANTRY_NATIVE_CONTEXT);
  gantry_device* guest = nullptr;
  check(plugin.device_adopt(subject().device_index, 0, context, &guest));
  void* used = nullptr;
  check(plugin.native_handle(guest, nullptr, GANTRY_NATIVE_CONTEXT, &used));
  EXPECT_EQ(used, context);
  plugin.device_close(guest);
  EXPECT_TRUE(Relay(device).arrives(queue));
}

}  // namespace
}  // namespace gantry::conformance
