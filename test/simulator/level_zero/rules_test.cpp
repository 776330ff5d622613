// Each scenario is played twice: as a correct program, which must pass in silence, and with one
// mistake, which must be stopped under the rule's name.
#include "simulators/level_zero/rules.h"

#include <sys/mman.h>
#include <sys/wait.h>

#include <algorithm>
#include <atomic>
#include <mutex>
#include <thread>

#include "support/bytes.h"
#include "test/simulator/level_zero/session.h"

namespace gantry::sim::test {
namespace {

struct Scenario {
  std::string rule;
  std::string mistake;
  void (*play)(Session& s, bool wrong);
  bool new_loader_refuses_it = false;
  bool needs_in_order_lists = false;
};

// A fill that cannot run until the host opens the gate.
struct HeldFill {
  explicit HeldFill(Session& s)
      : memory(s.device_memory()), gate(s.new_event()), done(s.fill(memory, 1, gate)) {}
  void finish_unless(bool wrong) const {
    if (!wrong) {
      MUST(zeEventHostSignal(gate));
      wait_for(done);
    }
  }

  uint32_t* memory;
  Event gate;
  Event done;
};

// Two threads call again and again, under one lock unless `wrong`.
void call_from_two_threads(bool wrong, const std::function<void(uint32_t unique)>& call) {
  std::mutex mutex;
  std::atomic<uint32_t> calls = 0;
  std::atomic<uint32_t> threads = 0;
  auto work = [&] {
    for (++threads; threads < 2;) {
      std::this_thread::yield();
    }
    for (uint32_t next = calls++; next < (wrong ? 99999 : 200); next = calls++) {
      std::unique_lock lock = wrong ? std::unique_lock<std::mutex>() : std::unique_lock(mutex);
      call(next);
      std::this_thread::yield();
    }
  };
  std::jthread other(work);
  work();
}

void reach_indirectly(Session& s, const void* target, ze_kernel_indirect_access_flags_t flags) {
  auto* holder = reinterpret_cast<uint64_t*>(s.host_memory());
  *holder = as_address(target);
  Kernel kernel = s.kernel("store_through", {holder});
  MUST(zeKernelSetIndirectAccess(kernel, flags));
  wait_for(s.launch(kernel));
}

void fill_with_pattern(Session& s, size_t pattern_bytes, size_t offset, size_t bytes) {
  const char pattern[8] = {};
  char* memory = reinterpret_cast<char*>(s.device_memory());
  MUST(zeCommandListAppendMemoryFill(s.list, memory + offset, pattern, pattern_bytes, bytes,
                                     nullptr, 0, nullptr));
}

// The child's fate becomes this process's.
void in_forked_child(const std::function<void()>& body) {
  pid_t child = fork();
  if (child == 0) {
    body();
    _exit(0);
  }
  int status = 0;
  waitpid(child, &status, 0);
  _exit(WIFEXITED(status) ? WEXITSTATUS(status) : 1);
}

void execute(ze_command_queue_handle_t queue, List list) {
  MUST(zeCommandQueueExecuteCommandLists(queue, 1, &list, nullptr));
}

constexpr ze_kernel_indirect_access_flags_t kHost = ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST;
constexpr ze_kernel_indirect_access_flags_t kDevice = ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE;
constexpr ze_kernel_indirect_access_flags_t kShared = ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED;

// clang-format off
const std::vector<Scenario> kScenarios{
  {"simultaneous-calls", "one_list", [](Session& s, bool wrong) {
    call_from_two_threads(wrong, [&](uint32_t) {
      MUST(zeCommandListAppendBarrier(s.list, nullptr, 0, nullptr));
    });
  }},
  {"simultaneous-calls", "one_pool", [](Session& s, bool wrong) {
    call_from_two_threads(wrong, [&](uint32_t slot) {
      ze_event_desc_t desc{ZE_STRUCTURE_TYPE_EVENT_DESC, nullptr, slot};
      Event event = nullptr;
      MUST(zeEventCreate(s.pool, &desc, &event));
    });
  }},
  {"kernel-state-race", "argument", [](Session& s, bool wrong) {
    Kernel kernel = s.kernel("fill", {s.device_memory(), 1});
    if (!wrong) {
      wait_for(s.launch(kernel));
    }
    std::jthread([&] { MUST(zeKernelSetArgumentValue(kernel, 1, 4, &kCopyGroup)); }).join();
    wait_for(s.launch(kernel));
  }},
  {"kernel-state-race", "group_size", [](Session& s, bool wrong) {
    Kernel kernel = s.kernel("fill", {s.device_memory(), 1});
    std::jthread([&] { MUST(zeKernelSetGroupSize(kernel, 2, 1, 1)); }).join();
    if (!wrong) {
      MUST(zeKernelSetGroupSize(kernel, 1, 1, 1));
    }
    wait_for(s.launch(kernel));
  }},
  {"used-after-fork", "no_init", [](Session& s, bool wrong) {
    wait_for(s.launch(s.kernel("fill", {s.device_memory(), 1})));
    in_forked_child([&] {
      if (wrong) {
        s.new_event();
      }
    });
  }},
  {"used-after-fork", "parents_handle", [](Session& s, bool wrong) {
    if (has_new_loader()) {  // it keeps a second zeInit from the driver
      in_forked_child([&] { MUST(wrong ? zeDeviceGetStatus(s.device) : ZE_RESULT_SUCCESS); });
    }
    wait_for(s.launch(s.kernel("fill", {s.device_memory(), 1})));
    in_forked_child([&] {
      Session own;
      wait_for(own.launch(own.kernel("fill", {own.device_memory(), 1})));
      MUST(zeDeviceGetStatus(wrong ? s.device : own.device));
    });
  }},

  {"invalid-handle", "destroyed_event", [](Session& s, bool wrong) {
    Event event = s.new_event();
    MUST(zeEventDestroy(wrong ? event : s.new_event()));
    MUST(zeEventHostSignal(event));
  }},
  {"structure-type", "another_kinds", [](Session& s, bool wrong) {
    // The new loader checks the structure itself, but not the items of an array.
    ze_command_queue_group_properties_t group{ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES};
    if (!wrong) {
      group.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES;
    }
    ze_command_queue_group_properties_t groups[] = {{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES}, group};
    uint32_t count = 2;
    MUST(zeDeviceGetCommandQueueGroupProperties(s.device, &count, groups));
  }},
  {"wrong-context", "event", [](Session& s, bool wrong) {
    MUST(zeCommandListAppendSignalEvent(s.list, wrong ? Session().new_event() : s.new_event()));
  }},
  {"wrong-context", "kernel", [](Session& s, bool wrong) {
    Session other;
    wait_for(s.launch((wrong ? other : s).kernel("recurse", {s.device_memory(), 0})));
  }},
  {"wrong-context", "copied_memory", [](Session& s, bool wrong) {
    wait_for(s.copy(s.device_memory(), wrong ? Session().host_memory() : s.host_memory()));
  }},
  {"wrong-context", "stored_pointer", [](Session& s, bool wrong) {
    reach_indirectly(s, wrong ? Session().device_memory() : s.device_memory(), kDevice);
  }},
  {"wrong-device", "kernel", [](Session& s, bool wrong) {
    Kernel kernel = s.kernel("fill", {s.host_memory(), 1});
    uint32_t count = 1;
    MUST(zeDeviceGetSubDevices(s.devices[wrong ? 1 : 0], &count, &s.device));
    s.list = s.new_list();
    wait_for(s.launch(kernel));
  }},
  {"wrong-device", "memory_of_no_peer", [](Session& s, bool wrong) {
    uint32_t* own = s.device_memory();
    s.device = s.devices[wrong ? 2 : 1];
    wait_for(s.copy(own, s.device_memory()));
  }},
  {"destroyed-in-use", "list", [](Session& s, bool wrong) {
    HeldFill(s).finish_unless(wrong);
    MUST(zeCommandListDestroy(s.list));
  }},
  {"destroyed-in-use", "kernel_finished_unseen", [](Session& s, bool wrong) {
    Kernel kernel = s.kernel("fill", {s.device_memory(), 1});
    Event done = s.launch(kernel);
    usleep(20000);
    if (!wrong) {
      wait_for(done);
    }
    MUST(zeKernelDestroy(kernel));
  }},
  {"destroy-order", "module_before_kernel", [](Session& s, bool wrong) {
    Kernel kernel = s.kernel("fill", {});
    if (!wrong) {
      MUST(zeKernelDestroy(kernel));
    }
    MUST(zeModuleDestroy(s.module));
  }},
  {"destroy-order", "context_before_list", [](Session& s, bool wrong) {
    MUST(zeEventPoolDestroy(s.pool));
    if (!wrong) {
      MUST(zeCommandListDestroy(s.list));
    }
    MUST(zeContextDestroy(s.context));
  }},

  {"list-state", "immediate_submitted", [](Session& s, bool wrong) {
    List list = wrong ? s.list : s.new_recorded_list();
    MUST(zeCommandListClose(list));
    execute(s.new_queue(), list);
  }},
  {"list-state", "appended_while_closed", [](Session& s, bool wrong) {
    s.list = s.new_recorded_list();
    MUST(zeCommandListClose(s.list));
    if (!wrong) {
      MUST(zeCommandListReset(s.list));
    }
    s.fill(s.device_memory(), 1);
  }},
  {"queue-group", "kernel_on_copy_engine", [](Session& s, bool wrong) {
    s.list = s.new_list(wrong ? kCopyGroup : 0);
    wait_for(s.launch(s.kernel("fill", {s.device_memory(), 1})));
  }},
  {"queue-group", "no_such_group", [](Session& s, bool wrong) {
    s.device = s.devices[wrong ? 2 : 1];
    s.new_list(kCopyGroup);
  }},
  {"queue-group", "second_compute_queue", [](Session& s, bool wrong) {
    s.new_list_at(wrong ? 0 : kLinkGroup, wrong ? 1 : 7);
  }},
  {"engine-held", "behind_a_wait_for_the_host", [](Session& s, bool wrong) {
    HeldFill held(s);
    s.list = s.new_list(wrong ? 0 : kCopyGroup);
    wait_for(s.copy(s.device_memory(), s.device_memory()));
    held.finish_unless(false);
  }},
  {"engine-held", "on_one_link_engine", [](Session& s, bool wrong) {
    Event gate = s.new_event();
    MUST(zeCommandListAppendWaitOnEvents(s.new_list_at(kLinkGroup, 3), 1, &gate));
    MUST(zeCommandListAppendSignalEvent(s.new_list_at(kLinkGroup, wrong ? 3 : 4), gate));
    wait_for(gate);
  }},
  {"blocking-copy", "small_download", [](Session& s, bool wrong) {
    s.list = s.new_list(0, kInOrder);
    HeldFill held(s);
    Event copied = s.copy(s.host_memory(), held.memory, wrong ? 128 : 132);
    held.finish_unless(false);
    wait_for(copied);
  }, false, true},
  {"blocking-copy", "upload_that_names_no_event", [](Session& s, bool wrong) {
    s.list = s.new_list(0, kInOrder);
    HeldFill held(s);
    Event copied = s.copy(held.memory, s.host_memory(), kBytes, wrong ? nullptr : held.done);
    held.finish_unless(false);
    wait_for(copied);
  }, false, true},
  {"kernel-state-unset", "argument", [](Session& s, bool wrong) {
    uint32_t* memory = s.device_memory();
    wait_for(s.launch(wrong ? s.kernel("fill", {memory}) : s.kernel("fill", {memory, 1})));
  }},
  {"fill-pattern", "no_power_of_two", [](Session& s, bool wrong) {
    fill_with_pattern(s, wrong ? 3 : 4, 0, 12);
  }},
  {"fill-pattern", "beyond_the_limit", [](Session& s, bool wrong) {
    s.list = s.new_list(kCopyGroup);
    fill_with_pattern(s, wrong ? 2 : 1, 0, 12);
  }},
  {"fill-pattern", "misaligned", [](Session& s, bool wrong) {
    fill_with_pattern(s, 4, wrong ? 2 : 4, 12);
  }},
  {"fill-pattern", "ragged_size", [](Session& s, bool wrong) {
    fill_with_pattern(s, 4, 0, wrong ? 14 : 16);
  }, true},
  {"overlapping-copy", "by_one_word", [](Session& s, bool wrong) {
    uint32_t* memory = s.device_memory();
    wait_for(s.copy(memory, memory + (wrong ? 7 : 8), 32));
  }},
  {"copy-source-changed", "overwritten", [](Session& s, bool wrong) {
    uint32_t* source = s.host_memory();
    Event gate = s.new_event();
    Event done = s.copy(s.device_memory(), source, kBytes, gate);
    source[kCount - 1] = wrong ? 1 : 0;
    MUST(zeCommandListAppendSignalEvent(s.new_list(kCopyGroup), gate));
    wait_for(done);
  }},
  {"copy-source-changed", "unmapped", [](Session& s, bool wrong) {
    void* source = mmap(nullptr, kBytes, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Event gate = s.new_event();
    Event done = s.copy(s.device_memory(), source, kBytes, gate);
    if (wrong) {
      munmap(source, kBytes);
    }
    MUST(zeCommandListAppendSignalEvent(s.new_list(kCopyGroup), gate));
    wait_for(done);
  }},

  {"missing-order", "no_event_in_one_list", [](Session& s, bool wrong) {
    uint32_t* memory = s.device_memory();
    Event written = s.launch(s.kernel("fill", {memory, 1}));
    wait_for(s.copy(s.host_memory(), memory, kBytes, wrong ? nullptr : written));
    wait_for(written);
  }},
  {"missing-order", "barrier_that_names_events", [](Session& s, bool wrong) {
    uint32_t* memory = s.device_memory();
    Event written = s.fill(memory, 1);
    Event other = s.fill(s.device_memory(), 1);
    MUST(zeCommandListAppendBarrier(s.list, nullptr, wrong ? 1 : 0, &other));
    wait_for(s.fill(memory, 2));
    wait_for(written);
  }},
  {"missing-order", "two_lists", [](Session& s, bool wrong) {
    uint32_t* memory = s.device_memory();
    Event read = s.launch(s.kernel("copy", {s.device_memory(), memory}, 8));
    s.list = s.new_list(kCopyGroup);
    wait_for(s.copy(memory + (wrong ? 7 : 8), s.host_memory(), 4));
    wait_for(read);
  }},
  {"missing-order", "wait_for_the_wrong_event", [](Session& s, bool wrong) {
    HeldFill held(s);
    Event first = s.fill(held.memory, 2);
    Event unrelated = s.fill(s.device_memory(), 2);
    MUST(zeCommandListAppendBarrier(s.new_list(kCopyGroup), held.gate, 1, wrong ? &unrelated : &first));
    wait_for(first);
    wait_for(held.done);
  }},
  {"signal-scope", "for_the_host", [](Session& s, bool wrong) {
    s.signal_scope = wrong ? ZE_EVENT_SCOPE_FLAG_DEVICE : ZE_EVENT_SCOPE_FLAG_HOST;
    wait_for(s.launch(s.kernel("fill", {s.host_memory(), 1})));
  }},
  {"signal-scope", "for_another_list", [](Session& s, bool wrong) {
    uint32_t* memory = s.device_memory();
    s.signal_scope = wrong ? 0 : ZE_EVENT_SCOPE_FLAG_DEVICE;
    Event written = s.fill(memory, 1);
    s.list = s.new_list(kCopyGroup);
    wait_for(s.copy(s.device_memory(), memory, kBytes, written));
  }},
  {"event-not-reset", "signalled_twice", [](Session& s, bool wrong) {
    Event event = s.fill(s.device_memory(), 1);
    wait_for(event);
    if (!wrong) {
      MUST(zeEventHostReset(event));
    }
    MUST(zeCommandListAppendSignalEvent(s.list, event));
  }},
  {"counter-based-event", "recycled_for_the_host", [](Session& s, bool wrong) {
    s.list = s.new_list(0, wrong ? kInOrder : 0);
    Event recycled = s.fill(s.device_memory(), 1);
    wait_for(recycled);
    MUST(zeEventHostReset(recycled));
    Event done = s.fill(s.device_memory(), 1, recycled);
    MUST(zeEventHostSignal(recycled));
    wait_for(done);
  }, false, true},
  {"event-in-use", "reset_under_a_waiter", [](Session& s, bool wrong) {
    Event first = s.fill(s.device_memory(), 1);
    Event second = s.fill(s.device_memory(), 1, first);
    wait_for(wrong ? first : second);
    MUST(zeEventHostReset(first));
  }},
  {"event-in-use", "reset_by_the_device", [](Session& s, bool wrong) {
    Event first = s.fill(s.device_memory(), 1);
    Event second = s.fill(s.device_memory(), 1, first);
    MUST(zeCommandListAppendWaitOnEvents(s.list, 1, wrong ? &first : &second));
    MUST(zeCommandListAppendEventReset(s.list, first));
    wait_for(s.fill(s.device_memory(), 1));
  }},
  {"event-in-use", "destroyed", [](Session& s, bool wrong) {
    HeldFill held(s);
    held.finish_unless(wrong);
    MUST(zeEventDestroy(held.done));
  }},
  {"event-not-host-visible", "waited_for", [](Session& s, bool wrong) {
    s.pool = s.new_pool(wrong ? 0 : ZE_EVENT_POOL_FLAG_HOST_VISIBLE);
    wait_for(s.fill(s.device_memory(), 1));
  }},
  {"event-slot", "taken", [](Session& s, bool wrong) {
    Event first = s.new_event();
    if (!wrong) {
      MUST(zeEventDestroy(first));
    }
    s.next_slot = 0;
    s.new_event();
  }},

  {"host-touched-device-memory", "written", [](Session& s, bool wrong) {
    *static_cast<volatile uint32_t*>(wrong ? s.device_memory() : s.shared_memory()) = 1;
  }},
  {"out-of-bounds", "kernel_by_one_byte", [](Session& s, bool wrong) {
    wait_for(s.launch(s.kernel("store_at", {s.device_memory(101), uint64_t{wrong ? 101U : 100U}})));
  }},
  {"out-of-bounds", "kernel_after_a_good_access", [](Session& s, bool wrong) {
    wait_for(s.launch(s.kernel("fill", {s.device_memory(wrong ? kBytes - 1 : kBytes), 1}, kCount)));
  }},
  {"out-of-bounds", "pageable_memory", [](Session& s, bool wrong) {
    uint32_t pageable = 0;
    reach_indirectly(s, wrong ? &pageable : s.host_memory(), kHost);
  }},
  {"out-of-bounds", "freed_memory", [](Session& s, bool wrong) {
    uint32_t* memory = s.device_memory();
    MUST(zeMemFree(s.context, wrong ? memory : s.device_memory()));
    s.device_memory();
    reach_indirectly(s, memory, kDevice);
  }},
  {"out-of-bounds", "work_group_variable", [](Session& s, bool wrong) {
    wait_for(s.launch(s.kernel("reverse", {s.device_memory(), {nullptr, kBytes}, wrong ? 1 : 0}, kCount)));
  }},
  {"out-of-bounds", "copy", [](Session& s, bool wrong) {
    wait_for(s.copy(s.device_memory(wrong ? kBytes - 1 : kBytes), s.host_memory()));
  }},
  {"not-resident", "device", [](Session& s, bool wrong) {
    reach_indirectly(s, s.device_memory(), wrong ? kHost | kShared : kDevice);
  }},
  {"not-resident", "host", [](Session& s, bool wrong) {
    reach_indirectly(s, s.host_memory(), wrong ? kDevice | kShared : kHost);
  }},
  {"not-resident", "shared", [](Session& s, bool wrong) {
    reach_indirectly(s, s.shared_memory(), wrong ? kHost | kDevice : kShared);
  }},
  {"not-resident", "evicted", [](Session& s, bool wrong) {
    uint32_t* memory = s.device_memory();
    MUST(zeContextMakeMemoryResident(s.context, s.device, memory, kBytes));
    if (wrong) {
      MUST(zeContextEvictMemory(s.context, s.device, memory, kBytes));
    }
    reach_indirectly(s, memory, 0);
  }},
  {"freed-in-use", "under_a_fill", [](Session& s, bool wrong) {
    HeldFill held(s);
    held.finish_unless(wrong);
    MUST(zeMemFree(s.context, held.memory));
  }},
  {"invalid-free", "inner_address", [](Session& s, bool wrong) {
    MUST(zeMemFree(s.context, s.device_memory() + (wrong ? 1 : 0)));
  }},
  {"shared-across-gpus", "on_a_peer", [](Session& s, bool wrong) {
    s.device = s.devices[wrong ? 1 : 0];
    uint32_t* shared = s.shared_memory();
    s.device = s.devices[0];
    wait_for(s.launch(s.kernel("fill", {shared, 1})));
  }},
  {"host-atomic", "host_allocation", [](Session& s, bool wrong) {
    wait_for(s.launch(s.kernel("meet_other_groups", {wrong ? s.host_memory() : s.shared_memory()})));
  }},
  {"host-atomic", "shared_by_several_gpus", [](Session& s, bool wrong) {
    ze_device_handle_t own = std::exchange(s.device, wrong ? nullptr : s.device);
    uint32_t* shared = s.shared_memory();
    s.device = own;
    wait_for(s.launch(s.kernel("meet_other_groups", {shared})));
  }},
  {"host-atomic", "on_another_chip", [](Session&, bool wrong) {
    Session s(wrong ? 0 : 2);
    wait_for(s.launch(s.kernel("meet_other_groups", {s.host_memory()})));
  }},
  {"null-store", "as_a_trap", [](Session& s, bool wrong) {
    reach_indirectly(s, wrong ? nullptr : s.device_memory(), kDevice);
  }},
  {"large-buffer", "option_left_out", [](Session& s, bool wrong) {
    s.load("kernels", wrong ? "-cl-std=CL2.0" : "-cl-std=CL2.0 -ze-opt-greater-than-4GB-buffer-required");
    wait_for(s.launch(s.kernel("store_at", {s.device_memory(5 * kGiB), 4 * kGiB})));
  }},

  {"address-space", "global_as_private", [](Session& s, bool wrong) {
    Kernel kernel = s.kernel("store_as_private", {s.device_memory(), wrong ? 1 : 0});
    MUST(zeKernelSetIndirectAccess(kernel, kDevice));
    wait_for(s.launch(kernel));
  }},
  {"stack-overflow", "recursion", [](Session& s, bool wrong) {
    wait_for(s.launch(s.kernel("recurse", {s.device_memory(), wrong ? 1000 : 300})));
  }},
  {"invalid-call", "stray_pointer", [](Session& s, bool wrong) {
    s.load("function_pointers");
    wait_for(s.launch(s.kernel("apply", {s.device_memory(), 0, wrong ? kGiB : 0})));
  }},
  {"divergent-barrier", "one_lane_reduces", [](Session& s, bool wrong) {
    wait_for(s.launch(s.kernel("part_ways", {s.device_memory(), wrong ? 1 : 0}, kCount)));
  }},
};
// clang-format on

void play_scenario(const Scenario& scenario, bool wrong) {
  play([&] {
    set_option("DEVICES", "3");
    set_option("ARCH", "pvc,pvc,skl");
    Session session;
    scenario.play(session, wrong);
  });
}

class RuleDeathTest : public testing::TestWithParam<size_t> {};

TEST_P(RuleDeathTest, StopsOnlyTheMistake) {
  const Scenario& scenario = kScenarios[GetParam()];
  if (scenario.needs_in_order_lists && !has_new_loader()) {
    GTEST_SKIP() << "this loader refuses the in-order flag";
  }
  EXPECT_EXIT(play_scenario(scenario, false), testing::ExitedWithCode(0), "^$");
  if (scenario.new_loader_refuses_it && has_new_loader()) {
    EXPECT_EXIT(play_scenario(scenario, true), testing::ExitedWithCode(1), "gave 0x78");
    return;
  }
  EXPECT_EXIT(play_scenario(scenario, true), testing::ExitedWithCode(kStoppedStatus),
              "^gantry-sim: broken rule '" + scenario.rule + "'");
}

std::string name_of(const testing::TestParamInfo<size_t>& parameter) {
  const Scenario& scenario = kScenarios[parameter.param];
  std::string name = scenario.rule + "_" + scenario.mistake;
  std::ranges::replace(name, '-', '_');
  return name;
}

INSTANTIATE_TEST_SUITE_P(Each, RuleDeathTest, testing::Range<size_t>(0, kScenarios.size()),
                         name_of);

TEST(Rules, EachHasAScenarioAndIsInTheManual) {
  std::string manual = read_file(MANUAL);
  manual.erase(0, manual.find("## Level Zero"));
  for (const Rule& rule : ze::kRules) {
    EXPECT_NE(std::ranges::count(kScenarios, rule.name, &Scenario::rule), 0) << rule.name;
    EXPECT_NE(manual.find("| `" + std::string(rule.name) + "` |"), std::string::npos) << rule.name;
  }
}

TEST(RulesDeathTest, AWaivedOverrunLosesTheDevice) {
  EXPECT_PLAYS("^gantry-sim: device 0 is lost: .*offset 300 of the device allocation of 256 bytes",
               {
                 set_option("WAIVE", "out-of-bounds");
                 Session s;
                 Event done = s.launch(s.kernel("store_at", {s.device_memory(), uint64_t{300}}));
                 MUST(zeEventHostSynchronize(done, kForever) == ZE_RESULT_ERROR_DEVICE_LOST);
               });
}

}  // namespace
}  // namespace gantry::sim::test
